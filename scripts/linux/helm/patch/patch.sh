#!/bin/bash
# Usage: patch.sh PATCH-FILE. Helm's post-renderer: reads a manifest, and prints it with the patch applied.
set -euo pipefail

manifest=$(cat)
grep --quiet --invert-match --extended-regexp '^\s*(#|---|$)' <<<"$manifest" || exit 0
kubectl patch --local --type merge --patch '{}' --output json --filename - <<<"$manifest" |
  jq --raw-output --slurpfile patch "$1" --from-file "$(dirname "$0")/patch.jq" | jq --raw-output '"---", .'
