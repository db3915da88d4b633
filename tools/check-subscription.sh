#!/bin/bash
# Usage: check-subscription.sh STACK [CHECK...]
#
# Builds a cluster in an empty stack, tries what only a real subscription can confirm, and destroys it. After a check that
# fails it puts the stack's config back, and goes on if an update then succeeds. If any check has failed, the cluster is
# left for you to look at. docs/azure.md says what each check means.
set -euo pipefail

ALL=(up settles status script_size master_failure failed_step agent_failure replacement load_balancer volume destroy)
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

# Notes a setting that a check makes only for a while, so that it is taken back even if the check fails.
drop_later() {
  echo "$1" >>"$work/temporary"
}

drop_temporary() {
  local path
  while read -r path; do drop "$path" </dev/null || return; done < <(tac "$work/temporary")
  : >"$work/temporary"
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

# add_script PROFILE CONTENT
add_script() {
  local script
  script=$(place extensionProfiles check)
  put "$script.name" check
  drop_later "$script"
  put "$script.content" "$2"
  put "$1.extensions[0].name" check
  drop_later "$1.extensions"
}

# with_failing_script PROFILE COMMAND...
with_failing_script() {
  add_script "$1" "exit 7"
  "${@:2}"
  drop_temporary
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

# Run Command's limits are not documented. This sends about the largest secrets that a preview accepts.
check_script_size() {
  add_script masterProfile "# $(head -c 57000 /dev/urandom | base64 --wrap 0)"
  update
  drop_temporary
  update
}

fails_twice() {
  fails_saying "The extension check ended with status 7"
  fails_saying "The extension check ended with status 7" --refresh
}

check_master_failure() {
  with_failing_script masterProfile fails_twice
}

# A Run Command whose script has failed stays on its VM. Here the first master holds one while another runs on it.
check_failed_step() {
  local name pool
  name=$(output '.poolSets | keys[0]') pool=$(place agentPoolProfiles "$name")
  put "$pool.name" "$name"
  add_script "$pool" "exit 7"
  fails_saying "retire failed"
  drop_temporary
  # This writes to the VM, and then runs its converge.
  put masterProfile.customVMTags.check failed-step
  update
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

: >"$work/temporary"
failed=()
for name in up "${checks[@]}"; do
  [[ $name != "${previous:-}" ]] || continue
  previous=$name
  [[ $name != destroy || ${#failed[@]} == 0 ]] || continue
  echo "== $name"
  # Not as a condition, where bash would ignore the failures inside it.
  "check_$name" &
  if wait $!; then
    echo "== $name holds"
    continue
  fi
  echo "== $name fails"
  failed+=("$name")
  if [[ $name == @(up|destroy) ]] || ! { drop_temporary && update; }; then
    echo "No further check is safe, since the cluster is not whole." >&2
    break
  fi
done
((${#failed[@]} == 0)) || die "These checks failed: ${failed[*]}. The cluster is left as it is."
