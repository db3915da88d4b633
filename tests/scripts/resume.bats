load helpers

setup() {
  setup_node
  stub systemctl :
  install -D /dev/null "$BUNDLE/files$RESUME_UNIT"
}

@test "a run leaves its bundle until it has ended, and holds the lock that keeps the stand-by waiting" {
  hold_off_resumption
  ensure_resumption
  tar --list --file "$PENDING" | grep -q kubewright-resume.service
  [[ $(calls_to "start --no-block kubewright-resume") == 1 ]]
  run flock --nonblock "$ROOT/run/kubewright-pending.lock" true
  [[ $status == 1 ]]
  LOG=/dev/null conclude Done
  [[ ! -e $PENDING ]]
}

@test "a run that is cut short again and again gives up" {
  for _ in 1 2 3 4; do
    run ensure_resumption
    [[ $status == 0 ]]
  done
  run ensure_resumption
  [[ $status == 1 && $(<"$RUN/cause") == *"cut short 4 times"* ]]
}
