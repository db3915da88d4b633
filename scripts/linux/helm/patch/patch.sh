#!/bin/bash
# Usage: patch.sh PATCH-FILE. Helm's post-renderer: reads a manifest, and prints it with the patch applied.
set -euo pipefail

manifest=$(cat)
grep --quiet --invert-match --extended-regexp '^\s*(#|---|$)' <<<"$manifest" || exit 0
# The objects may hold secrets, so they stay beside the bundle, which is in memory.
folder=$(mktemp --directory --tmpdir="$(dirname "$1")")
trap 'rm -rf "$folder"' EXIT
kubectl patch --local --type merge --patch '{}' --output json --filename - <<<"$manifest" |
  jq --slurp --slurpfile patch "$1" --from-file "$(dirname "$0")/patch.jq" >"$folder/all"
jq --raw-output '.untouched[] | "---", .' "$folder/all"
[[ $(jq '.workloads | length' "$folder/all") != 0 ]] || exit 0
jq --raw-output '.workloads[] | "---", .' "$folder/all" >"$folder/workloads.yaml"
jq .kustomization "$folder/all" >"$folder/kustomization.yaml"
echo ---
kubectl kustomize "$folder"
