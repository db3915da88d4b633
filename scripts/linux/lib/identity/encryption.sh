# shellcheck shell=bash
# The keys that protect Secrets in etcd. The document lists them by name, the one that encrypts first.

ENCRYPTION_CONFIG=/etc/kubernetes/pki/encryption.json
KMS_MANIFEST=/etc/kubernetes/manifests/azure-kms.json

# Leaves a line in $RUN/stored for each Secret: its key, namespace and name. It asks etcd, since the API hides the key.
try_list_stored_secrets() {
  local folder from request
  folder=$(doc .encryption.folder)
  from=$(printf '%s/' "$folder" | base64 --wrap 0)
  : >"$RUN/stored"
  while [[ -n $from ]]; do
    # In ASCII, 0 follows the slash.
    request=$(jq --null-input --arg from "$from" --arg to "${folder}0" '{key: $from, range_end: ($to | @base64), limit: 100}')
    etcd_call "$(doc .self.address)" v3/kv/range "$request" || return
    # A value starts like k8s:enc:secretbox:v1:KEY:
    jq --raw-output '.kvs[]? | [(.value[:100] | @base64d | split(":")[4]), (.key | @base64d | split("/")[-2:][])]
      | join(" ")' "$RUN/etcd" >>"$RUN/stored" || return
    from=$(jq --raw-output 'if .more then .kvs[-1].key | @base64d + "\u0000" | @base64 else "" end' "$RUN/etcd") || return
  done
}

# The record knows only of updates that succeeded. One that failed may have left Secrets under a new key.
refuse_unreadable_secrets() {
  local lost
  [[ -e $ROOT$ENCRYPTION_CONFIG ]] || return 0
  is_installed "$ENCRYPTION_CONFIG" && return
  # Without etcd nothing can be known. An API server that cannot read a Secret does not become ready.
  etcd_is_healthy "$(doc .self.address)" || return 0
  step control_plane "Checking that every Secret stays readable"
  wait_for "etcd" "Run \`pulumi up\` again." try_list_stored_secrets
  lost=$(cut -d ' ' -f 1 "$RUN/stored" | sort -u | comm -23 - <(doc '.encryption.keys[]' | sort) | paste -s -d ' ')
  [[ -z $lost ]] || fail "Some Secrets are encrypted with $lost, which this update would take away." \
    "Put that key back in the model, and run an update with encryptSecretsWith set to GeneratedKey first."
}

kms_plugin_is_healthy() {
  free_stuck_kubelet azure-kms
  http "$RUN/kms" --max-time 30 --noproxy '*' "http://127.0.0.1:$(doc .encryption.kmsPort)/healthz" || return
  [[ $STATUS == 200 ]] || { head -c 400 "$RUN/kms" && return 1; }
}

# Before the API server restarts, so that a role that does not work yet takes nothing down.
wait_for_kms_plugin() {
  doc .encryption.kmsPort >/dev/null || return 0
  step control_plane "Waiting until the KMS plugin can use its key" pod_log azure-kms
  wait_for "the KMS plugin" "$AZURE_ADVICE" kms_plugin_is_healthy
}

remove_unused_kms_plugin() {
  doc .encryption.kmsPort >/dev/null || rm -rf "$ROOT$KMS_MANIFEST" "$ROOT/etc/kubernetes/kms"
}

# A write that changes nothing still stores a Secret anew if it is under an older key.
try_rewrite_secrets() {
  try_list_stored_secrets || return
  awk -v key="$(doc '.encryption.keys[0]')" '$1 != key { print $2, $3 }' "$RUN/stored" >"$RUN/stale"
  [[ -s $RUN/stale ]] || return 0
  xargs --max-procs 8 --max-args 2 kubectl --request-timeout 30s patch secret --type merge --patch '{}' --namespace \
    <"$RUN/stale" >/dev/null
  echo "$(wc -l <"$RUN/stale") Secrets were under another key."
  return 1
}

# On the last master, when every API server encrypts with the same key. The next update may then drop the others.
rewrite_secrets() {
  local is_due
  # By the master that changes last. Only the update knows which, so a run that resumes by itself takes the last slot.
  # shellcheck disable=SC2016
  is_due=$(doc --arg next "${KUBEWRIGHT_NEXT:-}" '(.encryption.keys | length) > 1
    and ($next == "none" or ($next == "" and .self.slot == (.masters | length) - 1)) | tostring')
  [[ $is_due == true ]] || return 0
  step control_plane "Encrypting every Secret with the current key"
  wait_for "the Secrets" "Run \`pulumi up\` again, which goes on where this stopped." try_rewrite_secrets
}
