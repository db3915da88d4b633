#!/bin/bash
# Usage: check-subscription.sh STACK [CHECK...]
#
# Builds a cluster in an empty stack, tries what only a real subscription can confirm, and destroys it. It stops at the
# first check that fails, and leaves the cluster for you to look at. docs/azure.md says what each check means.
set -euo pipefail

ALL=(up settles status master_failure agent_failure replacement load_balancer volume destroy)
# A rehearsal puts the lab's commands here.
read -ra pulumi <<<"${PULUMI:-pulumi}"
read -ra kubectl <<<"${KUBECTL:-kubectl}"
read -ra status <<<"${STATUS:-kubewright status --stack ${1:-}}"
MODEL=kubewright:apiModel.properties

die() {
  echo "error: $1" >&2
  exit 1
}

update() {
  "${pulumi[@]}" up --yes --skip-preview "$@"
}

output() {
  "${pulumi[@]}" stack output --json | jq --raw-output "$1"
}

put() {
  "${pulumi[@]}" config set --plaintext --path "$MODEL.$1" -- "$2"
}

drop() {
  "${pulumi[@]}" config rm --path "$MODEL.$1"
}

# place LIST NAME: the path of that entry in the stack's own model, or of a new one.
place() {
  local listed
  listed=$("${pulumi[@]}" config get --path "$MODEL.$1" 2>/dev/null || echo '[]')
  echo "$1[$(jq --arg name "$2" '(map(.name) | index($name)) // length' <<<"$listed")]"
}

# fails_saying WORDS [PULUMI-ARGUMENT...]
fails_saying() {
  if update "${@:2}" >"$work/failure" 2>&1; then die "An update that must fail has succeeded."; fi
  sed --quiet '/^Diagnostics:/,$p' "$work/failure" | grep --fixed-strings "$1" ||
    { cat "$work/failure" && die "The update failed without saying: $1"; }
}

# with_failing_script PROFILE COMMAND...
with_failing_script() {
  local script
  script=$(place extensionProfiles check)
  put "$script.name" check
  put "$script.content" "exit 7"
  put "$1.extensions[0].name" check
  "${@:2}"
  drop "$1.extensions"
  drop "$script"
  update
}

check_up() {
  update
  "${pulumi[@]}" stack output kubeconfig --show-secrets >"$KUBECONFIG"
  "${kubectl[@]}" create configmap kubewright-check
}

check_settles() {
  update --refresh --expect-no-changes
}

check_status() {
  "${status[@]}"
}

fails_twice() {
  fails_saying "The extension check ended with status 7"
  fails_saying "The extension check ended with status 7" --refresh
}

check_master_failure() {
  with_failing_script masterProfile fails_twice
}

keeps_old_nodes() {
  fails_saying "The extension check ended with status 7"
  "${kubectl[@]}" wait --for condition=Ready --timeout 10s nodes --selector "kubewright.io/set=$1"
}

check_agent_failure() {
  local name pool
  name=$(output '.poolSets | keys[0]') pool=$(place agentPoolProfiles "$name")
  put "$pool.name" "$name"
  with_failing_script "$pool" keeps_old_nodes "$(output '.poolSets | to_entries[0].value')"
}

master_ids() {
  "${kubectl[@]}" get nodes --selector node-role.kubernetes.io/control-plane \
    --output 'jsonpath={range .items[*]}{.status.nodeInfo.machineID}{"\n"}{end}'
}

check_replacement() {
  master_ids >"$work/masters"
  put masterProfile.osDiskSizeGB 41
  update
  master_ids >"$work/new-masters"
  if grep --fixed-strings --file "$work/masters" "$work/new-masters"; then die "A master's VM was not replaced."; fi
  "${kubectl[@]}" get configmap kubewright-check
}

check_load_balancer() {
  jq --null-input '{apiVersion: "v1", kind: "Service", spec: {type: "LoadBalancer", ports: [{port: 80}]},
    metadata: {name: "kubewright-check", annotations: {"service.beta.kubernetes.io/azure-load-balancer-internal": "true"}}}' |
    "${kubectl[@]}" apply --filename -
  "${kubectl[@]}" wait --for 'jsonpath={.status.loadBalancer.ingress}' --timeout 10m service/kubewright-check
}

check_volume() {
  local image
  # An image that this cluster is known to reach.
  image=$("${kubectl[@]}" get daemonset --namespace kube-system kube-proxy --output 'jsonpath={..containers[0].image}')
  jq --null-input --arg image "$image" '{apiVersion: "v1", kind: "Pod", metadata: {name: "kubewright-check"}, spec: {
    restartPolicy: "Never", nodeSelector: {"kubernetes.io/os": "linux"},
    containers: [{name: "main", image: $image, command: ["kube-proxy", "--version"], volumeMounts: [{name: "data", mountPath: "/data"}]}],
    volumes: [{name: "data", ephemeral: {volumeClaimTemplate: {spec: {
      accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Gi"}}}}}}]}}' | "${kubectl[@]}" apply --filename -
  "${kubectl[@]}" wait --for 'jsonpath={.status.phase}=Succeeded' --timeout 10m pod/kubewright-check
}

check_destroy() {
  "${pulumi[@]}" destroy --yes --skip-preview
}

(($# > 0)) || die "Name an empty stack, and perhaps some of these checks: ${ALL[*]}"
checks=("${@:2}")
((${#checks[@]} > 0)) || checks=("${ALL[@]}")
for name in "${checks[@]}"; do
  declare -F "check_$name" >/dev/null || die "There is no check $name. They are: ${ALL[*]}"
done
"${pulumi[@]}" stack select "$1"
[[ $("${pulumi[@]}" stack export | jq '.deployment.resources | length') == 0 ]] ||
  die "The stack $1 is not empty, and these checks would break and destroy it."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export KUBECONFIG=$work/kubeconfig

for name in up "${checks[@]}"; do
  [[ $name != "${previous:-}" ]] || continue
  echo "== $name"
  "check_$name"
  echo "== $name holds"
  previous=$name
done
