load helpers

setup() {
  setup_node
  mkdir -p "$LOG_DIR"
  prepare_tools() { :; }
}

# hook JQ-OBJECT: the fields that differ from a script that appends its arguments to $RUN/ran.
hook() {
  jq --null-input --arg script 'printf "%s|" "$@" >>"$RUN/ran"' '{hooks: [{name: "a", stage: "before", file_name: "a.sh",
    digest: "1", sha256: "", url: "", query: "", content: $script, arguments: []} + '"$1"']}' >"$BUNDLE/secrets.json"
}

@test "a script runs at its stage, once for each version, with its arguments as written" {
  hook '{arguments: ["$(id) `id`", "two\nlines", ""]}'
  run_hooks after
  [[ ! -e $RUN/ran ]]
  run_hooks before
  run_hooks before
  [[ $(<"$RUN/ran") == $'$(id) `id`|two\nlines||' ]]
  hook '{digest: "2", arguments: ["new"]}'
  run_hooks before
  [[ $(<"$RUN/ran") == *'||new|' ]]
}

@test "a script that fails runs again, and what it prints stays on the machine" {
  hook '{content: "echo hunter2; echo x >>$RUN/ran; exit 7"}'
  run run_hooks before
  run run_hooks before
  [[ $status == 1 && $(wc -l <"$RUN/ran") == 2 && $(<"$RUN/code") == 26 && $(<"$RUN/cause") == *"status 7"* ]]
  [[ $output != *hunter2* && $(<"$LOG_DIR/extension-a.log") == hunter2 ]]
}

@test "a fetched script with another digest is not run, and its query is on no command line" {
  hook '{url: "https://files.test/a.sh", query: "sig=hunter2", sha256: ("0" * 64)}'
  serve "*/url) reply 200 'touch \$RUN/ran' ;;"
  run run_hooks before
  [[ $status == 1 && ! -e $RUN/ran && $(<"$RUN/cause") == *digest* && $(calls_to hunter2) == 0 ]]
  [[ $(<"$RUN/url") == "url = https://files.test/a.sh?sig=hunter2" ]]
}

@test "a file that is taken out of the model leaves the machine" {
  echo '{"ownFiles": {"/etc/a": "1", "/etc/b": "2"}}' >"$BUNDLE/secrets.json"
  install_own_files
  echo '{"ownFiles": {"/etc/b": "2"}}' >"$BUNDLE/secrets.json"
  install_own_files
  [[ $(ls -A "$ROOT/etc") == b ]]
}
