load helpers

DIGEST=$(printf program | sha256sum | cut -c 1-64)

setup() {
  setup_node
}

download() {
  ensure_download tool https://files.test/tool "${1:-}" https://files.test/sums /opt/bin/tool ""
}

@test "a file is verified against the line of the checksum file that names it" {
  serve "*/sums) reply 200 '$(printf other | sha256sum | cut -c 1-64)  tool.exe
$DIGEST *out/tool' ;; */tool) reply 200 program ;;"
  download
  [[ $(<"$ROOT/opt/bin/tool") == program && $(stat -c %a "$ROOT/opt/bin/tool") == 755 ]]
}

@test "a checksum file may be a bare digest, in capitals, with a CRLF" {
  printf '%s\r\n' "${DIGEST^^}" >"$RUN/sums"
  [[ $(listed_digest "$RUN/sums" tool) == "$DIGEST" ]]
}

@test "a second run downloads nothing, and a new pin downloads again" {
  serve "*/sums) reply 200 $DIGEST ;; */tool) reply 200 program ;;"
  download
  download
  [[ $(calls_to /tool) == 1 ]]
  serve "*/tool) reply 200 newer ;;"
  download "$(printf newer | sha256sum | cut -c 1-64)"
  [[ $(calls_to /tool) == 2 && $(calls_to /sums) == 1 ]]
}

@test "a wrong digest fails at once and keeps the installed file" {
  mkdir -p "$ROOT/opt/bin" && echo old >"$ROOT/opt/bin/tool"
  serve "*/tool) reply 200 tampered ;;"
  run download "$DIGEST"
  [[ $status == 1 && $(calls_to curl) == 1 && $(<"$RUN/cause") == *"not $DIGEST"* && $(<"$ROOT/opt/bin/tool") == old ]]
}

@test "a checksum file that lists nothing verifies nothing" {
  serve "*/sums) reply 200 '<html>Sign in</html>' ;; */tool) reply 200 program ;;"
  run download
  [[ $status == 1 && $(<"$RUN/cause") == *"has no digest for tool"* && ! -e $ROOT/opt/bin/tool ]]
}

@test "a 404 is not retried" {
  serve "*/tool) reply 404 ;;"
  run download "$DIGEST"
  [[ $status == 1 && $(calls_to curl) == 1 && $(<"$RUN/code") == 31 ]]
}

@test "a failed look-up, a 503 and a 429 are retried" {
  serve '*/tool) case $(wc -l <"$CALLS") in 1) exit 6 ;; 3) reply 503 ;; 5) reply 429 ;; *) reply 200 program ;; esac ;;'
  download "$DIGEST"
  [[ $(calls_to curl) == 4 ]]
}

@test "no connection by the deadline is exit code 50" {
  serve ""
  set_deadline 0
  run download "$DIGEST"
  [[ $status == 1 && $(<"$RUN/code") == 50 ]]
}

@test "an archive's programs are unpacked, and its other files are not" {
  mkdir -p "$RUN/linux-amd64" && touch "$RUN"/linux-amd64/{helm,LICENSE} && chmod +x "$RUN/linux-amd64/helm"
  tar -C "$RUN" -czf "$RUN/helm.tgz" linux-amd64
  serve '*) reply 200; cp "$RUN/helm.tgz" "$output" ;;'
  ensure_download helm https://files.test/helm.tgz "$(sha256sum "$RUN/helm.tgz" | cut -c 1-64)" "" /opt/bin 1
  [[ $(ls "$ROOT/opt/bin") == helm ]]
}

@test "a file that the image already has is not fetched" {
  printf program | write_file /opt/bin/tool 755
  download "$DIGEST"
  [[ $(calls_to curl) == 0 && $(<"$ROOT/opt/bin/tool") == program ]]
}
