# shellcheck shell=bash
# Verified downloads of add-ons' charts. Only the master that installs one needs it.

CHARTS=$ROOT/opt/kubewright/charts

# indexed_digest FILE URL: from a chart repository's index.yaml, where an entry's digest comes before its addresses.
# Only the last two steps of an address are compared, since a mirror changes the rest.
indexed_digest() {
  local folder=${2%/*}
  awk -v ending="/${folder##*/}/${2##*/}" '
    { sub(/\r$/, "") }
    /^ *(- )?digest: / { digest = $NF }
    $1 == "-" && substr($2, length($2) - length(ending) + 1) == ending && !found++ { print digest }' "$1"
}

challenge_part() {
  sed --quiet --regexp-extended "s/^www-authenticate: *bearer .*\\b$1=\"([^\"]*)\".*/\\1/Ip" "$RUN/headers"
}

# A registry hands out even a public file only against a token, for which anyone may ask.
try_fetch_chart() {
  [[ $1 == */v2/*/blobs/sha256:* ]] || { try_fetch "$@"; return; }
  http /dev/null --head --dump-header "$RUN/headers" "$1" || return
  [[ $STATUS == 401 ]] || { try_fetch "$@"; return; }
  http "$RUN/grant" --get --data-urlencode "service=$(challenge_part service)" \
    --data-urlencode "scope=$(challenge_part scope)" "$(challenge_part realm)" || return
  if [[ $STATUS == 200 ]]; then
    jq --raw-output '"Authorization: Bearer \(.token // .access_token)"' "$RUN/grant" >"$RUN/registry.header" || return
    http "$2" --location --header "@$RUN/registry.header" "$1" || return
  fi
  case $STATUS in
    200) ;;
    408 | 429 | 5??) echo "HTTP $STATUS" && return 1 ;;
    *) fail "$1 answered HTTP $STATUS." "Check that the chart is public, and the add-on's chart.url and chart.sha256." ;;
  esac
}

# ensure_chart NAME URL SHA256 CHECKSUMS-URL: leaves it as $CHARTS/NAME.tgz.
ensure_chart() {
  local name=$1 url=$2 expected=$3 checksums=$4 stamp=$STATE/charts/$1 actual
  [[ -e $CHARTS/$name.tgz && $(cat "$stamp" 2>/dev/null) == "$url $3" ]] && return
  step download "Downloading the chart of $name"
  mkdir -p "$CHARTS" "${stamp%/*}"
  rm -f "$stamp"
  if [[ -z $expected ]]; then
    fetch "$checksums" "$RUN/checksums"
    case $checksums in
      */index.yaml) expected=$(indexed_digest "$RUN/checksums" "$url") ;;
      *) expected=$(listed_digest "$RUN/checksums" "${url##*/}") ;;
    esac
    [[ -n $expected ]] || fail "$checksums has no digest for $url." "Set chart.sha256 in the add-on $name."
  fi
  wait_for "$url" "Check that the machine can resolve and reach that host." try_fetch_chart "$url" "$RUN/chart.tgz"
  actual=$(openssl dgst -sha256 -r "$RUN/chart.tgz")
  [[ ${actual:0:64} == "$expected" ]] || fail "$url has the SHA-256 digest ${actual:0:64}, not $expected." \
    "Find out why the file differs before you change chart.sha256 in the add-on $name."
  mv "$RUN/chart.tgz" "$CHARTS/$name.tgz"
  echo "$url $3" >"$stamp"
}
