#!/bin/bash
# The head of every Run Command and extension script. After it come one `unpack_all`, and one `run`.
set -euo pipefail
umask 077

bundle=$(mktemp -d /run/kubewright-bundle.XXXXXX)
trap 'rm -rf "$bundle"' EXIT

unpack() {
  mkdir -p "$(dirname "$bundle/$1")"
  cat >"$bundle/$1"
}

# Its input, once decoded and decompressed, is one `unpack` for each file.
unpack_all() {
  base64 --decode | gzip --decompress >"$bundle/contents"
  # shellcheck source=/dev/null
  source "$bundle/contents"
  rm "$bundle/contents"
}

run() {
  # A protected parameter arrives in the environment, which every child would inherit.
  if [[ -n ${KUBEWRIGHT_SECRETS:-} ]]; then
    printf '%s' "$KUBEWRIGHT_SECRETS" >"$bundle/secrets.json"
    unset KUBEWRIGHT_SECRETS
  fi
  bash "$bundle/main.sh" "$1"
}
