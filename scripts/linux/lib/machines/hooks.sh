# shellcheck shell=bash
# The user's own scripts and files, which arrive among the secrets.

# run_hooks before|after: each runs until it has succeeded once as it is now.
run_hooks() {
  local hook stamp
  # The first stage may be what gives this machine its egress, so jq is fetched only if there is a script to run.
  grep --quiet "\"stage\": \"$1\"" "$BUNDLE/secrets.json" || return 0
  prepare_tools
  while read -r hook; do
    stamp=$STATE/hooks/$(field "$hook" '"\(.stage)-\(.name)"')
    [[ $(cat "$stamp.done" 2>/dev/null) != "$(field "$hook" .digest)" ]] || continue
    mkdir -p "$stamp"
    run_hook "$hook" "$stamp"
    field "$hook" .digest >"$stamp.done"
  done < <(jq --compact-output --arg stage "$1" '.hooks[] | select(.stage == $stage)' "$BUNDLE/secrets.json")
}

# run_hook JSON FOLDER: its output stays on the machine, since it may show what it was given.
run_hook() {
  local name script log expected arguments shell=() status=0
  name=$(field "$1" .name) script=$2/$(field "$1" .file_name) expected=$(field "$1" .sha256)
  log=$LOG_DIR/extension-$name.log
  step hook "Running the extension $name"
  if [[ -z $(field "$1" .url) ]]; then
    field "$1" .content >"$script"
  else
    fetch "$(field "$1" .url)" "$script" "$(field "$1" .query)"
    step hook "Running the extension $name"
    [[ -z $expected || $(sha256sum <"$script") == "$expected "* ]] ||
      fail "The script does not have the SHA-256 digest $expected." "Find out why before you change its sha256."
  fi
  chmod 700 "$script"
  [[ $(head -c 2 "$script") == '#!' ]] || shell=(bash)
  mapfile -d '' -t arguments < <(jq --join-output '.arguments[] + "\u0000"' <<<"$1")
  (cd "$2" && umask 022 && exec "${shell[@]}" "$script" "${arguments[@]}") >"$log" 2>&1 </dev/null 3>&- 8>&- 9>&- || status=$?
  ((status == 0)) || fail "The extension $name ended with status $status." "Read $log on that machine, and correct the script."
}

install_own_files() {
  jq --raw-output '.ownFiles | keys[]' "$BUNDLE/secrets.json" | sort >"$RUN/own-files"
  install_secret_files ownFiles
  forget_unlisted own-files
}
