# shellcheck shell=bash
# Azure never starts a script again that a reboot, or the end of the guest agent, has cut short. So a run leaves its
# bundle for kubewright-resume.service, which starts it once no run is alive.

PENDING=$ROOT/var/lib/kubewright-pending.tar
RESUME_UNIT=/etc/systemd/system/kubewright-resume.service
# A script of the user's that reboots the machine each time must not do so for ever.
MOST_STARTS=4

# In the supervisor, which is the last to end.
hold_off_resumption() {
  exec 8>"$ROOT/run/kubewright-pending.lock"
  flock --shared 8
}

ensure_resumption() {
  echo "$PENDING" >"$RUN/pending"
  echo >>"$BUNDLE/starts"
  if (($(wc -l <"$BUNDLE/starts") > MOST_STARTS)); then
    fail "This run was cut short $MOST_STARTS times." "Find out what restarts the machine, such as a script of your own." host
  fi
  tar --create --file "$PENDING.$$" --directory "$BUNDLE" .
  mv "$PENDING.$$" "$PENDING"
  install -D --mode 644 "$BUNDLE/files$RESUME_UNIT" "$ROOT$RESUME_UNIT.$$"
  mv "$ROOT$RESUME_UNIT.$$" "$ROOT$RESUME_UNIT"
  systemctl enable --quiet kubewright-resume
  sync --file-system "$PENDING" "$ROOT/etc"
  systemctl start --no-block kubewright-resume
}
