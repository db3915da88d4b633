# shellcheck shell=bash
# The static pods as containerd sees them. The API's copies of them can be a minute and a half behind.

# What a component says as it exits for a reason that no restart lifts, and what a passing fault says.
HOPELESS='flag provided but not defined|"level":"fatal".*(mismatch|unequal|peerURLs|must include)'
HOPELESS+='|("command failed" err=| F Error: ).*(invalid|unknown|unrecognized|must be|no such file|cannot be|not supported)'
PASSING='dial tcp|deadline|timed out|forbidden|the server|x509'
# What the kubelet gives a pod to end in.
GRACE_SECONDS=30

# containers LABEL=VALUE...
containers() {
  local filter='' pair
  for pair in "$@"; do filter+=",labels.\"${pair%%=*}\"==\"${pair#*=}\""; done
  ctr --namespace k8s.io containers list --quiet "${filter#,}"
}

any_is_running() {
  local ids
  ids=$(containers "$@") && [[ -n $ids ]] &&
    ctr --namespace k8s.io tasks list | awk '$3 != "STOPPED" { print $1 }' | grep --fixed-strings "$ids" >/dev/null
}

# current_pod NAME: prints the UID of the newest pod that has the digest which its manifest now asks for.
current_pod() {
  containers "component=$1" "kubewright.io/digest=sha256-$(pod_digest "$1")" |
    xargs --no-run-if-empty --max-args 1 ctr --namespace k8s.io containers info |
    jq --slurp --exit-status --raw-output 'max_by(.CreatedAt).Labels["io.kubernetes.pod.uid"] | values'
}

stop_static_pod() {
  rm -f "$MANIFESTS/$1.yaml"
  wait_for "$1 to stop" "Restart this master." try_end_former_pod "$1" ""
}

# try_list_former_containers NAME UID: leaves in $RUN/former those of that name that run outside the pod UID, which may be empty.
try_list_former_containers() {
  local named own='' tasks
  named=$(containers "io.kubernetes.container.name=$1" io.kubernetes.pod.namespace=kube-system) &&
    tasks=$(ctr --namespace k8s.io tasks list) || return
  [[ -z $2 ]] || own=$(containers "io.kubernetes.pod.uid=$2") || return
  awk '$3 != "STOPPED" { print $1 }' <<<"$tasks" | sort | comm -12 - <(sort <<<"$named") | comm -23 - <(sort <<<"$own") |
    sed '/^$/d' >"$RUN/former"
}

# try_end_former_pod NAME UID: a kubelet that has not reached the API server since it started ends no pod. It ignores that a
# manifest has gone, and a kubelet after it starts the successor UID beside the former pod, which still has the ports.
try_end_former_pod() {
  try_list_former_containers "$1" "$2" || return
  if [[ ! -s $RUN/former ]]; then
    rm -f "$RUN"/{former,disowned,ending}-"$1"
    return
  fi
  if [[ -e $RUN/disowned-$1 ]] || { [[ -n $2 ]] && any_is_running "io.kubernetes.pod.uid=$2"; }; then
    # A second SIGTERM would cut an API server's shutdown short.
    [[ -e $RUN/ending-$1 ]] || signal_containers SIGTERM <"$RUN/former"
    if has_lasted "ending-$1" "$GRACE_SECONDS"; then signal_containers SIGKILL <"$RUN/former"; fi
    echo "The kubelet has left the former $1 running, so this ends it."
  else
    if has_lasted "former-$1" $((GRACE_SECONDS + 15)); then restart_kubelet_for "$1" && touch "$RUN/disowned-$1"; fi
    echo "The former $1 is still running."
  fi
  return 1
}

# has_lasted KEY SECONDS: whether that long has passed since $RUN/KEY was first asked about.
has_lasted() {
  [[ -e $RUN/$1 ]] || date +%s >"$RUN/$1"
  (($(date +%s) - $(<"$RUN/$1") >= $2))
}

# signal_containers SIGNAL: those on standard input. One may have ended by now.
signal_containers() {
  xargs --no-run-if-empty --max-args 1 ctr --namespace k8s.io tasks kill --signal "$1" 2>/dev/null || true
}

has_stopped() {
  ctr version >/dev/null && ! any_is_running "io.kubernetes.container.name=$1" io.kubernetes.pod.namespace=kube-system
}

# static_pod_is_up NAME: it fails for good if that pod has exited during this run in a way that is hopeless.
static_pod_is_up() {
  local uid words
  uid=$(current_pod "$1") || uid=''
  # The former pod would answer in its successor's place.
  try_end_former_pod "$1" "$uid" || return
  if [[ -n $uid ]] && any_is_running "io.kubernetes.container.name=$1" "io.kubernetes.pod.uid=$uid"; then
    rm -f "$RUN/stopped-$1"
    answers "$1"
    return
  fi
  free_stuck_kubelet "$1"
  [[ -n $uid ]] || { echo "The kubelet has not started $1." && return 1; }
  words=$(find "$ROOT"/var/log/pods/*_"$uid" -name '*.log' -newer "$RUN/started" -exec tail --quiet --lines 3 {} + 2>/dev/null |
    grep --extended-regexp "$HOPELESS" | grep --invert-match --extended-regexp "$PASSING" | tail -n 1 | cut -d ' ' -f 4-)
  [[ -z $words ]] || fail "$1 exits as soon as it starts: ${words:0:600}" "Correct its flags or files in the model."
  echo "$1 is not running."
  return 1
}

# A kubelet that has not reached the API server since it started unmounts no volume. So a static pod never ends, and its
# successor waits for ever. A new kubelet knows only the successor.
free_stuck_kubelet() {
  [[ ! -e $RUN/freed-$1 ]] || return 0
  if [[ -z $(containers "component=$1") ]] || ! has_stopped "$1"; then
    rm -f "$RUN/stopped-$1"
  elif has_lasted "stopped-$1" 12; then
    touch "$RUN/freed-$1"
    restart_kubelet_for "$1"
  fi
}

# restart_kubelet_for NAME
# An API server that has lost its etcd stays alive, and holds each call for a minute. A new kubelet makes two such calls
# before it mounts a volume, so it would not start etcd before `maintain` starts over. A refused call costs it nothing.
restart_kubelet_for() {
  if [[ $1 == etcd ]]; then
    containers io.kubernetes.container.name=kube-apiserver io.kubernetes.pod.namespace=kube-system | signal_containers SIGKILL || true
  fi
  systemctl restart kubelet
}

answers() {
  local -A ports=([kube-controller-manager]=10257 [kube-scheduler]=10259)
  case $1 in
    etcd) try_become_voter ;;
    kube-apiserver) kube --kubeconfig "$RUN/super-admin.conf" get --raw /readyz ;;
    # These serve a certificate of their own making, on loopback.
    *) curl --silent --show-error --fail --insecure --max-time 5 --noproxy '*' --output /dev/null \
      "https://127.0.0.1:${ports[$1]}/healthz" ;;
  esac
}
