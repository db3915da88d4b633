#!/bin/bash
# Usage: registry-credentials.sh SERVER METADATA-ADDRESS IDENTITY AUDIENCE [CA-FILE...]
# A kubelet credential provider: trades a token of the pull identity for one of the registry. No token is ever an
# argument, where the process list would show it.
set -euo pipefail

server=$1 metadata_address=$2 identity=$3 audience=$4
trusted=("${@:5}")
# The kubelet's request. It asks only about images of this registry.
cat >/dev/null

call() {
  curl --silent --show-error --fail --max-time 20 "$@"
}

exchange() {
  if ((${#trusted[@]} > 0)); then call --cacert <(cat "${trusted[@]}") "$@"; else call "$@"; fi
}

token=$(call --get --noproxy '*' --header 'Metadata: true' --data api-version=2018-02-01 \
  --data-urlencode "resource=$audience" --data-urlencode "msi_res_id=$identity" \
  "http://$metadata_address/metadata/identity/oauth2/token" | jq --exit-status --raw-output .access_token)

answer=$(printf %s "$token" | exchange --data grant_type=access_token --data-urlencode "service=$server" \
  --data-urlencode access_token@- "https://$server/oauth2/exchange")

# The registry's token lasts three hours. The user name is the fixed one that goes with it.
printf %s "$answer" | jq --exit-status --arg server "$server" '{
  apiVersion: "credentialprovider.kubelet.k8s.io/v1", kind: "CredentialProviderResponse", cacheKeyType: "Registry",
  auth: {($server): {username: "00000000-0000-0000-0000-000000000000", password: (.refresh_token | strings)}}}'
