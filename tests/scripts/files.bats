load helpers

setup() {
  setup_node
}

@test "a file that only an earlier bundle had is removed" {
  mkdir -p "$BUNDLE/files/etc" && echo 1 >"$BUNDLE/files/etc/kept" && echo 2 >"$BUNDLE/files/etc/dropped"
  install_files
  rm "$BUNDLE/files/etc/dropped"
  install_files
  [[ $(ls -A "$ROOT/etc") == kept ]]
}

@test "a secret is written byte for byte, for root alone" {
  jq --null-input '{files: {"/etc/pki/a.key": "$(x) \"\\\n\n"}}' >"$BUNDLE/secrets.json"
  install_secret_files
  cmp "$ROOT/etc/pki/a.key" <(printf '$(x) "\\\n\n')
  [[ $(stat -c %a "$ROOT/etc/pki/a.key") == 600 ]]
}

@test "a service restarts only when its files changed or it is not running" {
  echo unit | write_file /etc/systemd/system/a.service 644
  echo 1 >"$ROOT/config"
  stub systemctl :
  ensure_service a "$ROOT/config"
  ensure_service a "$ROOT/config"
  [[ $(calls_to restart) == 1 ]]
  echo 2 >"$ROOT/config"
  ensure_service a "$ROOT/config"
  stub systemctl '[[ $1 != is-active ]]'
  ensure_service a "$ROOT/config"
  [[ $(calls_to restart) == 3 ]]
}

@test "a host entry replaces its old address and keeps the rest" {
  printf '127.0.0.1 localhost\n192.0.2.1 api.test' >"$ROOT/etc/hosts"
  ensure_host_entry 192.0.2.2 api.test
  ensure_host_entry 192.0.2.2 api.test
  [[ $(<"$ROOT/etc/hosts") == $'127.0.0.1 localhost\n192.0.2.2 api.test' ]]
}

@test "a write that was cut short leaves nothing behind once it is repeated" {
  stub cat 'exit 143'
  run bash -c "$(declare -f write_file same_content); set -e; ROOT=$ROOT; write_file /etc/certs/a.pem 644 </dev/null"
  [[ $status == 143 && -n $(ls -A "$ROOT/etc/certs") ]]
  rm "$STUBS/cat"
  hash -r
  echo whole | write_file /etc/certs/a.pem 644
  [[ $(ls -A "$ROOT/etc/certs") == a.pem ]]
}
