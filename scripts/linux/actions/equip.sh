# shellcheck shell=bash
# Run on the jumpbox: gives its administrator kubectl and the kubeconfig.

equip() {
  take_over_from_first_boot
  install_files
  prepare_tools
  harden_sshd
  ensure_downloads
  step host "Installing the kubeconfig"
  jq --join-output .kubeconfig "$BUNDLE/secrets.json" | install_kubeconfig "$(doc .admin)"
}
