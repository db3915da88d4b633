# shellcheck shell=bash
# Run by custom data at first boot: the slow work that needs no keys, on all machines at once.

prepare() {
  take_lock
  prepare_runtime
  if [[ $(doc .role) == master ]]; then ensure_images; fi
}
