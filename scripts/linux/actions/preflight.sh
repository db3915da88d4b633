# shellcheck shell=bash
# Run on one running master before Azure restarts or replaces any, and before an upgrade.

preflight() {
  doc '.restarts or .upgrades' >/dev/null || return 0
  take_lock
  trust_extra_certificates
  step etcd_health "Checking etcd before any master changes"
  wait_for "a healthy member" "Start or repair the masters." try_find_healthy_member
  if doc .restarts >/dev/null; then
    wait_for "the members" "Repair that master first, or name it in masterProfile.repair." \
      members_are_healthy "$(<"$RUN/healthy")"
  fi
  if doc .upgrades >/dev/null; then take_snapshot upgrade "$(<"$RUN/healthy")"; fi
}

try_find_healthy_member() {
  local address
  for address in $(doc '.masters[].address'); do
    if etcd_is_healthy "$address"; then echo "$address" >"$RUN/healthy" && return; fi
  done
  return 1
}
