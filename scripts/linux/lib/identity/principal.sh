# shellcheck shell=bash
# The credentials in azure.json, and the pods that read them.

AZURE_JSON=/etc/kubernetes/azure.json

secret_file() {
  jq --join-output --arg path "$1" '.files[$path]' "$BUNDLE/secrets.json"
}

is_installed() {
  same_content <(secret_file "$1") "$ROOT$1"
}

# The secret and the token go through files, where the process list does not show them.
try_principal() {
  secret_file "$AZURE_JSON" | jq --join-output .aadClientSecret >"$RUN/client-secret" || return
  http "$RUN/sign-in" --max-time 30 --data grant_type=client_credentials --data "client_id=$(doc .principal.clientId)" \
    --data-urlencode "client_secret@$RUN/client-secret" --data-urlencode "scope=$(doc .principal.scope)" \
    "$(doc .principal.tokenUrl)" || return
  if [[ $STATUS != 200 ]]; then
    echo "Entra ID answered HTTP $STATUS: $(jq --raw-output '.error_description | split("\r")[0][:300]' "$RUN/sign-in")"
    return 1
  fi
  jq --raw-output '"Authorization: Bearer \(.access_token)"' "$RUN/sign-in" >"$RUN/principal.header"
  http /dev/null --max-time 60 --header "@$RUN/principal.header" \
    "$(doc '.azure | .resourceManager + .nodeGroup')?api-version=2021-04-01" || return
  [[ $STATUS == 200 ]] && return
  echo "The service principal signed in, but Azure answered HTTP $STATUS when it read the node group."
  return 1
}

# Before azure.json is replaced, so that a wrong secret fails the update and leaves the working one in place.
check_new_principal() {
  doc .principal >/dev/null || return 0
  is_installed "$AZURE_JSON" && return
  step azure "Signing in as the service principal"
  wait_for "the service principal" \
    "Check servicePrincipalProfile. Without objectId, the principal must hold Contributor already." try_principal
}

# With a service principal it is among the secret files.
install_azure_json() {
  doc .principal >/dev/null || write_file "$AZURE_JSON" 644 <"$BUNDLE/azure.json"
}

try_delete_readers() {
  kube get pods --namespace kube-system --field-selector "spec.nodeName=$(doc .self.name)" --output json >"$RUN/pods" || return
  jq --raw-output '.items[] | select(any(.metadata.ownerReferences[]?; .kind != "Node"))
    | select(any(.spec.volumes[]?; .hostPath.path // "" | test("^/etc/kubernetes(/|/azure.json)?$"))).metadata.name' \
    "$RUN/pods" >"$RUN/readers" || return
  xargs --no-run-if-empty kubectl --request-timeout 30s delete pod --namespace kube-system --ignore-not-found --wait=false \
    <"$RUN/readers"
}

# They read it once. Their charts carry a digest of all of it but the secret, which must not be open to guesses.
restart_readers_of_azure_json() {
  local digest
  doc .principal >/dev/null || return 0
  digest=$(digest_of "$ROOT$AZURE_JSON")
  [[ $digest != "$(cat "$STATE/azure-json.applied" 2>/dev/null)" ]] || return 0
  step addons "Restarting the pods that read azure.json"
  wait_for "the API server" "Read the log below." try_delete_readers
  echo "$digest" >"$STATE/azure-json.applied"
}
