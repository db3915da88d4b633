# shellcheck shell=bash
# Run on a master by `kubewright status`: names the newest snapshot.

backups() {
  trust_extra_certificates
  set_deadline 10
  wait_for "blob storage" "$AZURE_ADVICE" try_list_snapshots
  echo "snapshot $(tail -n 1 "$RUN/snapshots")" >&3
}
