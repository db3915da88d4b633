#!/bin/bash
# Usage: setup.sh [long]. Installs what kubewright, its lab and its tests need. It is safe to run again, and then quick.
set -euo pipefail
cd "$(dirname "$0")/.."

VENV=$PWD/.venv
# As PROGRAM:PACKAGE. The lab's own tools are `kubewright lab setup`'s.
TEST_TOOLS=(bats:bats jq:jq curl:curl skopeo:skopeo)
if [[ ${1:-} == long ]]; then TEST_TOOLS+=(qemu-system-x86_64:qemu-system-x86 cpio:cpio npm:npm); fi

has() {
  PATH=$PATH:$VENV/bin:/usr/sbin:/sbin command -v "$1" >/dev/null
}

conda_tool() {
  command -v micromamba mamba conda | head -n 1
}

# from_conda PROGRAM PACKAGE...
from_conda() {
  local program=$1
  shift
  rm -rf "${VENV:?}/$program"
  "$(conda_tool)" create --yes --quiet --no-deps --override-channels --channel conda-forge --prefix "$VENV/$program" "$@"
  ln -sf "../$program/bin/$program" "$VENV/bin/$program"
}

install_system_packages() {
  local entry missing=()
  [[ $EUID == 0 ]] && has apt-get || return 0
  for entry in "${TEST_TOOLS[@]}"; do
    has "${entry%:*}" || missing+=("${entry#*:}")
  done
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  # A third party's broken source must not stop this. The install says if it matters.
  apt-get update -qq || true
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_python_packages() {
  local wanted
  wanted=$(cat requirements-dev.txt pyproject.toml <(echo "$PWD") | cksum)
  [[ $(cat "$VENV/installed" 2>/dev/null) != "$wanted" ]] || return 0
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kubewright needs Python 3.11 or later.")'
  echo "Installing Python packages into .venv" >&2
  python3 -m venv "$VENV"
  "$VENV/bin/pip" install --quiet --requirement requirements-dev.txt
  "$VENV/bin/pip" install --quiet --no-deps --editable .
  echo "$wanted" >"$VENV/installed"
}

install_bats() {
  if ! has bats && [[ -n $(conda_tool) ]]; then from_conda bats bats-core; fi
}

install_system_packages
install_python_packages
"$VENV/bin/kubewright" lab setup
install_bats
