# shellcheck shell=bash
# The SSH server.

harden_sshd() {
  local main=$ROOT/etc/ssh/sshd_config own=$ROOT/etc/ssh/sshd_config.d/00-kubewright.conf unit
  same_content "$own" "$STATE/sshd.applied" && return
  if [[ -f $main ]] && ! grep --quiet --ignore-case '^\s*include\s.*sshd_config\.d/' "$main"; then
    # sshd takes the first value that it reads.
    sed --in-place '1i Include /etc/ssh/sshd_config.d/00-kubewright.conf' "$main"
  fi
  for unit in ssh sshd; do
    if systemctl is-active --quiet "$unit"; then systemctl reload-or-restart "$unit" && break; fi
  done
  cp "$own" "$STATE/sshd.applied"
}
