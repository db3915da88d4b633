load helpers

setup() {
  setup_node
  document 0
}

document() {
  jq --null-input --argjson slot "$1" '[range(3) | {name: "m\(.)", address: "192.0.2.\(. + 5)"}] as $masters | {
    masters: $masters, self: ($masters[$slot] + {slot: $slot}), metadataAddress: "metadata.test",
    azure: {identity: "id", storageAudience: "storage", container: "https://blobs.test/etcd"}, epoch: 0, exempt: []}' >"$BUNDLE/node.json"
}

TOKEN='*/oauth2/token) reply 200 "{\"access_token\": \"sesame\"}" ;;'
ABSENT="$TOKEN */formed) reply 404 '' 'x-ms-error-code: BlobNotFound' ;;"

decision() {
  (try_decide) >/dev/null 2>&1 || true
  cat "$RUN/decision"
}

@test "of all 54 situations, one forms a cluster" {
  local counts
  counts=$(for facts in {data,empty}\ {0,1,4}\ {quorum,answering,silent}\ {present,absent,unknown}; do
    etcd_decision $facts
  done | sort | uniq -c | xargs)
  [[ $counts == "1 initialise 9 join 27 start 17 wait" && $(etcd_decision empty 0 silent absent) == initialise ]]
}

@test "slot 0 forms a cluster when no peer answers and the marker is absent" {
  serve "$ABSENT"
  [[ $(decision) == initialise && $(calls_to sesame) == 0 ]]
}

@test "no other slot ever does" {
  document 1
  serve "$ABSENT"
  [[ $(decision) == wait ]]
}

@test "a marker that is present, denied, without its container or unreachable stops it" {
  for answer in "reply 200" "reply 403 '' 'x-ms-error-code: AuthorizationPermissionMismatch'" \
    "reply 404 '' 'x-ms-error-code: ContainerNotFound'" "reply 404" "exit 28"; do
    serve "$TOKEN */formed) $answer ;;"
    [[ $(decision) == wait ]]
  done
}

@test "so does a peer that answers without a quorum, or with a foreign certificate" {
  for answer in "reply 503" "exit 60"; do
    serve "$ABSENT *192.0.2.7:*) $answer ;;"
    [[ $(decision) == wait ]]
  done
}

@test "an empty disk joins peers that have a quorum, whatever the marker says" {
  serve "$ABSENT *192.0.2.7:*) reply 200 ;;"
  [[ $(decision) == join ]]
}

@test "a disk with data starts from it and asks nobody" {
  mkdir -p "$ETCD_DATA/member/wal" && touch "$ETCD_DATA"/{member/wal/0.wal,"$OWN_DATA"}
  [[ $(decision) == start && $(calls_to curl) == 0 ]]
}

@test "the log that a wiped member wrote before it failed is not data" {
  mkdir -p "$ETCD_DATA/member/wal" && touch "$ETCD_DATA/member/wal/0.wal"
  [[ $(disk_state) == empty ]]
}

PEER='{"ID": "18446744073709551615", "name": "m1", "peerURLs": ["https://192.0.2.6:2380"]}'
LEARNER='{"ID": "2", "isLearner": true, "peerURLs": ["https://192.0.2.5:2380"]}'

membership() {
  serve "*192.0.2.6*/list) reply 200 '{\"members\": [$PEER $1]}' ;; *192.0.2.6*/add) reply 200 '{\"members\": [$PEER, $LEARNER]}' ;;
    *192.0.2.6*) reply 200 ;;"
  (try_add_learner)
  [[ $(<"$STATE/initial-cluster") == m1=https://192.0.2.6:2380,m0=https://192.0.2.5:2380 ]]
}

@test "a new member is added as a learner" {
  membership ""
  [[ $(calls_to '"isLearner": true') == 1 && $(calls_to /remove) == 0 ]]
}

@test "a namesake whose data is lost is removed first, by its exact 64-bit ID" {
  membership ', {"ID": "18446744073709551613", "name": "m0", "peerURLs": ["https://192.0.2.5:2380"]}'
  [[ $(calls_to '"18446744073709551613".*/remove') == 1 && $(calls_to /add) == 1 ]]
}

@test "a learner that never started is taken up" {
  membership ", $LEARNER"
  [[ $(calls_to /add) == 0 && $(calls_to /remove) == 0 ]]
}

@test "a learner is promoted, though its /health says true" {
  serve "*192.0.2.5*/range) grep -q /promote \"\$CALLS\" && reply 200 || reply 503 ;;
    */list) reply 200 '{\"members\": [$PEER, $LEARNER]}' ;; *) reply 200 ;;"
  (try_become_voter)
  [[ $(calls_to '"ID": "2".*/promote') == 1 ]]
}

@test "an unhealthy member holds the gate, unless it is the exempt one" {
  serve "*/list) reply 200 '{\"members\": [$PEER]}' ;;"
  run members_are_healthy 192.0.2.5
  [[ $status == 1 && $output == *192.0.2.6* ]]
  (members_are_healthy 192.0.2.5 192.0.2.6)
}

@test "data is stale only if it is of an earlier epoch, or a quorum says that its member is gone" {
  mkdir -p "$ETCD_DATA/member/wal" && touch "$ETCD_DATA"/{member/wal/0.wal,"$OWN_DATA"}
  serve ""
  run data_is_stale
  [[ $status != 0 ]]
  serve "*192.0.2.6*/list) reply 200 '{\"members\": [$PEER, $LEARNER]}' ;; *192.0.2.6*) reply 200 ;;"
  run data_is_stale
  [[ $status != 0 ]]
  serve "*192.0.2.6*/list) reply 200 '{\"members\": [$PEER]}' ;; *192.0.2.6*) reply 200 ;;"
  (data_is_stale)
  serve ""
  jq '.epoch = 1' "$BUNDLE/node.json" >"$RUN/node" && mv "$RUN/node" "$BUNDLE/node.json"
  (data_is_stale)
}

@test "a snapshot with one changed byte is not whole" {
  { printf data && printf data | openssl dgst -sha256 -binary; } >"$RUN/snapshot"
  snapshot_is_whole "$RUN/snapshot"
  printf D | dd of="$RUN/snapshot" conv=notrunc status=none
  run snapshot_is_whole "$RUN/snapshot"
  [[ $status == 1 ]]
}
