# shellcheck shell=bash
# Verified downloads.

# http OUTPUT CURL-ARGUMENT...: sets STATUS. It fails only when no answer came.
http() {
  local output=$1
  shift
  STATUS=$(curl --silent --show-error --connect-timeout 10 --speed-limit 1024 --speed-time 30 \
    --output "$output" --write-out '%{http_code}' "$@")
}

try_fetch() {
  local url=$1 output=$2 result=0 target=("$1")
  if [[ -n ${3:-} ]]; then
    # A query may be a secret, so it is in no message and on no command line.
    printf 'url = %s\n' "$url?$3" >"$RUN/url"
    target=(--config "$RUN/url")
  fi
  http "$output" --location --globoff "${target[@]}" || result=$?
  case $result in
    0) ;;
    60) fail "The TLS certificate of $url is not trusted." \
      "Add its CA to customCloudProfile.customCloudRootCertificates." ;;
    5 | 6 | 7 | 28 | 56) echo "${EXIT_CODES[outbound]}" >"$RUN/code" && return 1 ;;
    *) return 1 ;;
  esac
  echo "${EXIT_CODES[download]}" >"$RUN/code"
  case $STATUS in
    200) ;;
    408 | 429 | 5??) echo "HTTP $STATUS" && return 1 ;;
    *) fail "$url answered HTTP $STATUS." "Check the version, the mirror and kubernetesConfig.downloads." ;;
  esac
}

# fetch URL OUTPUT [QUERY]
fetch() {
  wait_for "$1" "Check that the machine can resolve and reach that host, or its proxy." try_fetch "$@"
}

# listed_digest FILE NAME: a checksum file holds one bare digest, or a digest and a name on each line.
listed_digest() {
  tr -d '\r' <"$1" | awk -v name="$2" '
    { file = $2; sub(/^\*/, "", file); sub(/.*\//, "", file) }
    length($1) == 64 && $1 ~ /^[0-9a-fA-F]+$/ && (NF == 1 || file == name) && !found++ { print tolower($1) }'
}

# ensure_download NAME URL SHA256 CHECKSUMS-URL DESTINATION UNPACK
ensure_download() {
  local name=$1 url=$2 expected=$3 checksums=$4 destination=$5 unpack=$6 actual
  local stamp=$STATE/downloads/$name work=$STATE/incoming
  [[ -e $ROOT$destination && $(cat "$stamp" 2>/dev/null) == "$url $3" ]] && return
  step download "Downloading $name"
  rm -rf "$work" "$stamp"
  mkdir -p "$work/unpacked" "$STATE/downloads"
  if [[ -z $expected ]]; then
    fetch "$checksums" "$work/checksums"
    expected=$(listed_digest "$work/checksums" "${url##*/}")
    [[ -n $expected ]] || fail "$checksums has no digest for ${url##*/}." "Set kubernetesConfig.downloads.$name.sha256."
  fi
  # A prebuilt image may have the very file already.
  if [[ -z $unpack && -f $ROOT$destination && $(sha256sum <"$ROOT$destination") == "$expected "* ]]; then
    cp "$ROOT$destination" "$work/file"
  else
    fetch "$url" "$work/file"
  fi
  actual=$(openssl dgst -sha256 -r "$work/file")
  [[ ${actual:0:64} == "$expected" ]] || fail "$url has the SHA-256 digest ${actual:0:64}, not $expected." \
    "Find out why the file differs before you change kubernetesConfig.downloads.$name.sha256."
  place_download "$work" "$ROOT$destination" "$unpack"
  echo "$url $3" >"$stamp"
  rm -rf "$work"
}

# Files are renamed into place, because a running program cannot be overwritten.
place_download() {
  local work=$1 destination=$2 unpack=$3
  if [[ -n $unpack ]]; then
    tar --extract --file "$work/file" --directory "$work/unpacked" --strip-components "$unpack" --no-same-owner
  else
    mv "$work/file" "$work/unpacked/${destination##*/}"
    chmod u+x "$work/unpacked/"*
    destination=${destination%/*}
  fi
  (umask 022 && mkdir -p "$destination")
  find "$work/unpacked" -maxdepth 1 -type f -perm -u+x -exec chmod 755 {} + -exec sync {} + -exec mv -t "$destination" {} +
}

ensure_downloads() {
  local entry arguments
  while read -r entry; do
    mapfile -t arguments < <(field "$entry" '.name, .url, .sha256, .checksums, .destination, .unpack // ""')
    ensure_download "${arguments[@]}"
  done < <(doc_items .downloads)
}
