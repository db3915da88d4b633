load helpers

setup() {
  setup_node
  stub systemctl :
  pod_digest() { echo 1; }
}

# pods TASK-STATUS: two sandboxes with one digest, of which the newer is listed last.
pods() {
  stub ctr '
    case $* in
      *"containers list"*component*) printf "old\nnew\n" ;;
      *"containers list"*) echo main ;;
      *"tasks list") echo "main 7 '"$1"'" ;;
      *"info old") echo "{\"CreatedAt\": \"2026-01-01T10:00:00Z\", \"Labels\": {\"io.kubernetes.pod.uid\": \"first\"}}" ;;
      *"info new") echo "{\"CreatedAt\": \"2026-01-01T11:00:00Z\", \"Labels\": {\"io.kubernetes.pod.uid\": \"second\"}}" ;;
    esac'
}

@test "of two pods with one digest, the newer is the current one" {
  pods RUNNING
  [[ $(current_pod etcd) == second ]]
  stub ctr :
  run current_pod etcd
  [[ $status != 0 && -z $output ]]
}

@test "a kubelet that leaves a stopped pod without its successor is restarted, once" {
  pods STOPPED
  free_stuck_kubelet etcd
  free_stuck_kubelet etcd
  [[ $(calls_to 'restart kubelet') == 0 ]]
  echo $(($(date +%s) - 12)) >"$RUN/stopped-etcd"
  free_stuck_kubelet etcd
  free_stuck_kubelet etcd
  [[ $(calls_to 'restart kubelet') == 1 ]]
}

@test "an API server without its etcd is killed first, or its slow answers would hold up the new kubelet" {
  pods STOPPED
  echo 0 | tee "$RUN"/stopped-{etcd,kube-scheduler}
  free_stuck_kubelet kube-scheduler
  [[ $(calls_to 'tasks kill') == 0 ]]
  : >"$CALLS"
  free_stuck_kubelet etcd
  [[ $(tail -n 3 "$CALLS") == *'kube-apiserver'*'tasks kill --signal SIGKILL main'*'restart kubelet' ]]
}

@test "an API server that has already ended does not keep the kubelet from its restart" {
  pods STOPPED
  echo '[[ $* != *"tasks kill"* ]]' >>"$STUBS/ctr"
  echo 0 >"$RUN/stopped-etcd"
  free_stuck_kubelet etcd
  [[ $(calls_to 'tasks kill') == 1 && $(calls_to 'restart kubelet') == 1 ]]
}

@test "a kubelet whose pod runs is left alone" {
  pods RUNNING
  echo 0 >"$RUN/stopped-etcd"
  free_stuck_kubelet etcd
  [[ $(calls_to 'restart kubelet') == 0 && ! -e $RUN/stopped-etcd ]]
}

# former SANDBOX-STATUS: the container `former` runs beside the pod `second`, whose own container has exited.
former() {
  stub ctr '
    case $* in
      *"containers list"*component*) echo sandbox ;;
      *"containers list"*kube-apiserver*) ;;
      *"containers list"*name*second*) echo successor ;;
      *"containers list"*second*) printf "sandbox\nsuccessor\n" ;;
      *"containers list"*) printf "former\nsuccessor\n" ;;
      *"tasks list") printf "TASK PID STATUS\nformer 7 RUNNING\nsandbox 8 '"$1"'\nsuccessor 9 STOPPED\nother 10 RUNNING\n" ;;
      *info*) echo "{\"Labels\": {\"io.kubernetes.pod.uid\": \"second\"}}" ;;
    esac'
  answers() { :; }
}

@test "a former pod that runs beside its successor is ended, gently at first, and does not answer in its place" {
  former RUNNING
  run static_pod_is_up etcd
  [[ $status == 1 ]]
  run static_pod_is_up etcd
  [[ $status == 1 ]]
  [[ $output == *"left the former etcd running"* && $(calls_to 'tasks kill') == 1 && $(calls_to 'SIGTERM former') == 1 ]]
  echo $(($(date +%s) - 30)) >"$RUN/ending-etcd"
  run static_pod_is_up etcd
  [[ $status == 1 ]]
  [[ $(calls_to 'tasks kill') == 2 && $(calls_to 'SIGKILL former') == 1 && $(calls_to 'restart kubelet') == 0 ]]
}

@test "a pod that the kubelet may still be ending is left to it, and is ended only once a new kubelet has forgotten it" {
  former STOPPED
  for uid in second ''; do
    rm -f "$RUN"/*-etcd && : >"$CALLS"
    run try_end_former_pod etcd "$uid"
    [[ $status == 1 ]]
    run try_end_former_pod etcd "$uid"
    [[ $status == 1 ]]
    [[ $(calls_to 'restart kubelet') == 0 ]]
    echo $(($(date +%s) - 45)) >"$RUN/former-etcd"
    run try_end_former_pod etcd "$uid"
    [[ $status == 1 ]]
    [[ $(calls_to 'restart kubelet') == 1 && $(calls_to 'tasks kill') == 0 ]]
    run try_end_former_pod etcd "$uid"
    [[ $status == 1 ]]
    [[ $(calls_to 'restart kubelet') == 1 && $(calls_to 'tasks kill') == 1 && $(calls_to 'SIGTERM former') == 1 ]]
  done
}

@test "no container is ended, or taken for stopped, on a list that failed" {
  for call in 'containers list*name' 'containers list*second' 'tasks list'; do
    former RUNNING
    echo "[[ \"\$*\" != *${call// /\\ }* ]]" >>"$STUBS/ctr"
    touch "$RUN/disowned-etcd"
    run try_end_former_pod etcd second
    [[ $status == 1 ]]
    [[ $(calls_to 'tasks kill') == 0 ]]
  done
}

@test "a pod's own container is no former one" {
  pods RUNNING
  answers() { :; }
  static_pod_is_up etcd
  [[ $(calls_to 'tasks kill') == 0 && $(calls_to 'restart kubelet') == 0 ]]
}
