# shellcheck shell=bash
# What a machine needs to run containers.

prepare_runtime() {
  step host "Writing configuration"
  install_files
  systemctl daemon-reload
  ensure_resolver
  prepare_tools
  ensure_downloads
  prepare_kernel
  step service "Starting containerd" unit_log containerd
  # It loads the system's trusted certificates once.
  ensure_service containerd /etc/containerd/config.toml "$STATE/downloads/containerd" \
    <(cat /etc/ssl/certs/kubewright-extra.pem 2>/dev/null || true)
}

ensure_resolver() {
  local settings
  settings=$(cat "$ROOT"/etc/systemd/resolved.conf.d/kubewright*.conf 2>/dev/null || true)
  [[ $settings != "$(cat "$STATE/resolver.applied" 2>/dev/null)" ]] || return 0
  systemctl restart systemd-resolved
  echo "$settings" >"$STATE/resolver.applied"
}

prepare_kernel() {
  local module settings=$ROOT/etc/sysctl.d/99-kubewright.conf
  step kernel "Applying kernel settings"
  while read -r module; do
    case $module in
      overlay) grep --quiet --word-regexp overlay /proc/filesystems ;;
      br_netfilter) [[ -e /proc/sys/net/bridge/bridge-nf-call-iptables ]] ;;
      *) false ;;
    esac || modprobe "$module" || fail "The kernel has no $module." "Use another image, or another kubeProxyMode."
  done <"$ROOT/etc/modules-load.d/kubewright.conf"
  # Unlike systemd at boot, sysctl fails for a missing setting even if a hyphen marks it as optional.
  grep '^-' "$settings" | sysctl --quiet --load=- 2>/dev/null || true
  grep --invert-match '^-' "$settings" | sysctl --quiet --load=- 2>"$RUN/sysctl" ||
    fail "The kernel refused a setting. $(tail -n 3 "$RUN/sysctl")" "Correct sysctldConfig."
}

remove_container() {
  ctr --namespace k8s.io tasks delete --force "$1" 2>/dev/null || true
  ctr --namespace k8s.io containers delete "$1" 2>/dev/null || true
}
