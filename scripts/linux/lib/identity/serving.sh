# shellcheck shell=bash
# Judges a kubelet's request for a serving certificate. Nothing that the node says of itself counts: its name and
# addresses are looked up in Azure.

# The only version that serves the NICs of scale sets too.
NETWORK_API=api-version=2018-10-01

# Leaves {NODE: NIC-ID} in $RUN/machines.
list_machines() {
  local name
  arm_list "$(compute_url virtualMachines)" "$RUN/machine-list" || return
  arm_list "$(compute_url virtualMachineScaleSets)" "$RUN/sets" || return
  for name in $(jq --raw-output --arg tag "$(doc .poolTag)" '.[] | select(.tags[$tag]).name' "$RUN/sets"); do
    arm_list "$(compute_url "virtualMachineScaleSets/$name/virtualMachines")" "$RUN/set" || continue
    cat "$RUN/set" >>"$RUN/machine-list"
  done
  jq --slurp 'map(.[].properties | select(.osProfile.computerName)
    | {key: (.osProfile.computerName | ascii_downcase), value: .networkProfile.networkInterfaces[0].id}) | from_entries' \
    "$RUN/machine-list" >"$RUN/machines"
}

# allowed_names NODE NIC-ID: one a line, as openssl prints them.
allowed_names() {
  local id
  arm GET "$(doc .azure.resourceManager)$2?$NETWORK_API" >&2 || return
  jq --raw-output '.properties.ipConfigurations[].properties | select(.primary or .privateIPAddressVersion == "IPv6"
    or (has("primary") | not)).privateIPAddress' "$RUN/arm" >"$RUN/addresses" || return
  for id in $(jq --raw-output '.properties.ipConfigurations[].properties.publicIPAddress.id | values' "$RUN/arm"); do
    arm GET "$(doc .azure.resourceManager)$id?$NETWORK_API" >&2 || return
    jq --raw-output '.properties.ipAddress | values' "$RUN/arm" >>"$RUN/addresses"
  done
  echo "DNS:$1"
  jq --raw-input --raw-output '
    def groups: split(":") | map(select(. != "") | ascii_upcase | sub("^0+(?=.)"; ""));
    def unabridged: split("::") | map(groups) | .[0] + [range(8 - (add | length)) | "0"] + (.[1] // []) | join(":");
    "IP Address:" + if contains(":") then unabridged else . end' "$RUN/addresses"
}

# requested_names FILE NODE: one a line. It fails unless the request is that node's, and reads in only one way: a
# request can hold text that looks like openssl's own headings.
requested_names() {
  [[ $(openssl req -in "$1" -noout -subject -nameopt RFC2253) == "subject=CN=system:node:$2,O=system:nodes" ]] || return
  openssl req -in "$1" -noout -text | awk '
    /Signature Algorithm:/ { ends++ }
    starts && !ends { sub(/^ +/, ""); gsub(/, /, "\n"); print }
    /Subject Alternative Name/ { starts++ }
    END { exit !(starts == 1 && ends == 1) }'
}

# judge_request JSON: prints approve, or why it is denied. It fails if it cannot tell yet.
judge_request() {
  local node nic foreign
  node=$(field "$1" '.spec | select(.groups | index("system:nodes")).username | select(startswith("system:node:"))[12:]')
  field "$1" '.spec.request | @base64d' >"$RUN/request.pem"
  if [[ -z $node ]] || ! requested_names "$RUN/request.pem" "$node" >"$RUN/requested"; then
    echo "It is not a node's request for itself."
    return
  fi
  nic=$(jq --raw-output --arg node "$node" '.[$node] // ""' "$RUN/machines")
  if [[ -z $nic ]]; then
    # Azure's lists can lag behind a new machine.
    [[ $(field "$1" 'now - (.metadata.creationTimestamp | fromdate) > 300') == true ]] && echo "Azure has no such machine."
    return
  fi
  allowed_names "$node" "$nic" >"$RUN/allowed" || return
  foreign=$(grep --invert-match --line-regexp --fixed-strings --file "$RUN/allowed" "$RUN/requested" | head -n 1)
  if [[ -n $foreign ]]; then echo "Azure does not give this machine ${foreign:0:100}."; else echo approve; fi
}
