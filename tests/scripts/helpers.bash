# Loads the node scripts under a scratch root, with stubs for every command that would touch the network or the host.
# shellcheck disable=SC2016  # The bodies of stubs are expanded when they run.

LINUX=$BATS_TEST_DIRNAME/../../scripts/linux

setup_node() {
  export ROOT=$BATS_TEST_TMPDIR/root RUN=$BATS_TEST_TMPDIR/run BUNDLE=$BATS_TEST_TMPDIR/bundle ACTION=converge
  export STUBS=$BATS_TEST_TMPDIR/stubs CALLS=$BATS_TEST_TMPDIR/calls
  mkdir -p "$ROOT"/{run,etc,var/lib/kubewright} "$RUN" "$BUNDLE/files" "$STUBS"
  : >"$CALLS"
  PATH=$STUBS:$PATH
  local name library
  for name in curl systemctl kubectl kubeadm ctr mount mkfs.ext4 resize2fs iptables iptables-restore journalctl; do
    stub "$name" 'echo "no stub was given for $0" >&2; exit 97'
  done
  stub sleep :
  for library in "$LINUX"/lib/*/*.sh; do
    # shellcheck source=/dev/null
    source "$library"
  done
  # bats keeps descriptor 3 for itself.
  eval "quiet_$(declare -f step)"
  # shellcheck disable=SC2329
  step() { quiet_step "$@" 3>/dev/null; }
  set_deadline 20
}

# stub NAME BODY: each call is also logged in $CALLS.
stub() {
  printf '#!/bin/bash\necho "%s $*" >>"$CALLS"\n%s\n' "$1" "$2" >"$STUBS/$1"
  chmod +x "$STUBS/$1"
}

# serve CASES: the arms of a `case` over the URL, which call `reply STATUS [BODY [HEADER]]` or exit as curl would.
serve() {
  stub curl '
    url=${*: -1}
    while (($# > 0)); do
      case $1 in --output) output=$2 ;; --dump-header) headers=$2 ;; esac
      shift
    done
    reply() { printf %s "${2:-}" >"$output"; printf "%s\r\n" "${3:-}" >"${headers:-/dev/null}"; printf %s "$1"; }
    case $url in '"$1"' *) exit 7 ;; esac'
}

calls_to() {
  grep --count -- "$1" "$CALLS" || true
}
