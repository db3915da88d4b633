# The script for a real subscription, against a stand-in for Pulumi that fails on request.

setup() {
  export CALLS=$BATS_TEST_TMPDIR/calls PULUMI=$BATS_TEST_TMPDIR/pulumi KUBECTL=true STATUS=true
  cat >"$PULUMI" <<'PULUMI'
#!/bin/bash
echo "$*" >>"$CALLS"
[[ $* != @($FAILING) ]] || exit 1
case $* in
  "stack export") echo '{"deployment": {"resources": []}}' ;;
  "config get"*) exit 1 ;;
esac
PULUMI
  chmod +x "$PULUMI"
}

check() {
  FAILING=$1 run "$BATS_TEST_DIRNAME/../../tools/check-subscription.sh" stack "${@:2}"
  verdicts=$(grep --extended-regexp --only-matching '\w+ (holds|fails)$' <<<"$output" | paste -s -d ,)
}

@test "it goes on after a check that fails, takes its settings back, and keeps the cluster" {
  check '*--expect-no-changes' settles master_failure status destroy
  [[ $status == 1 && $verdicts == "up holds,settles fails,master_failure fails,status holds" ]]
  [[ $(grep --count '^config rm' "$CALLS") == 2 && $(grep --count '^destroy' "$CALLS") == 0 ]]
}

@test "it stops when the cluster cannot be built" {
  check 'up *' status
  [[ $status == 1 && $verdicts == "up fails" ]]
}

@test "it destroys a cluster that has passed" {
  check nothing status destroy
  [[ $status == 0 && $verdicts == "up holds,status holds,destroy holds" ]]
}
