load helpers

setup() {
  setup_node
  echo '{"poolTag": "pool"}' >"$BUNDLE/node.json"
  DIGEST=$(printf chart | sha256sum | cut -c 1-64)
}

@test "a chart is verified against its own entry of an index, even through a mirror" {
  export INDEX="entries:
  app:
  - digest: $(printf other | sha256sum | cut -c 1-64)
    urls:
    - https://home.test/v2/app.tgz
  - digest: $DIGEST
    urls:
    - https://home.test/v1/app.tgz"
  try_fetch() { if [[ $1 == *index.yaml ]]; then echo "$INDEX"; else printf chart; fi >"$2"; }
  ensure_chart app https://mirror.test/home.test/v1/app.tgz "" https://mirror.test/index.yaml
  [[ $(<"$CHARTS/app.tgz") == chart ]]
  run ensure_chart newer https://mirror.test/home.test/v2/app.tgz "" https://mirror.test/index.yaml
  [[ $status != 0 && $(<"$RUN/cause") == *"has the SHA-256 digest $DIGEST"* && ! -e $CHARTS/newer.tgz ]]
}

@test "a registry's chart is fetched with the token that it asks for" {
  serve '*/token) reply 200 "{\"token\": \"granted\"}" ;;
    */blobs/*) if grep --quiet granted "$RUN/registry.header" 2>/dev/null; then reply 200 chart
      else reply 401 "" "Www-Authenticate: Bearer realm=\"https://auth.test/token\",service=\"r.test\",scope=\"repository:app:pull\""; fi ;;'
  ensure_chart app "https://r.test/v2/app/blobs/sha256:$DIGEST" "$DIGEST" ""
  [[ $(<"$CHARTS/app.tgz") == chart ]]
  grep --quiet 'service=r.test --data-urlencode scope=repository:app:pull https://auth.test/token' "$CALLS"
}

# count_for COUNT LIMITS SET=CAPACITY...: the pool's set is `new`.
count_for() {
  jq --null-input '$ARGS.positional | map(split("=") | {name: .[0], tags: {pool: "p"}, sku: {capacity: (.[1] | tonumber)}})
    + [{name: "other", tags: {pool: "q"}, sku: {capacity: 99}}]' --args "${@:3}" >"$RUN/scale-sets"
  with_live_count "{\"name\": \"p\", \"set\": \"new\", \"count\": $1, \"limits\": $2}" | jq .count
}

@test "an autoscaled pool is never grown back to its count, but is to its least" {
  [[ $(count_for 3 '{"least": 1, "most": 9}' new=1) == 1 ]]
  [[ $(count_for 3 '{"least": 2, "most": 9}' new=0) == 2 ]]
  [[ $(count_for 3 null new=1 old=7) == 3 ]]
}

@test "a set that takes over grows to the old one's live size, within the limits" {
  [[ $(count_for 2 '{"least": 1, "most": 9}' new=2 old=7) == 7 ]]
  [[ $(count_for 2 '{"least": 1, "most": 5}' new=2 old=7) == 5 ]]
}

@test "no instance of an autoscaled pool is surplus" {
  [[ $(jq --null-input --compact-output "[1, 2, 3] | .[$(kept_count '{"count": 1, "limits": {}}'):]") == '[]' ]]
  [[ $(jq --null-input --compact-output "[1, 2, 3] | .[$(kept_count '{"count": 1, "limits": null}'):]") == '[2,3]' ]]
}

# fault_of EDIT: what the last gate says of a sound Deployment and its container after this jq edit.
fault_of() {
  jq --null-input 'def ago($seconds): now - $seconds | floor | todate;
    def ran($seconds): {terminated: {reason: "Error", startedAt: ago(900 + $seconds), finishedAt: ago(900)}};
    {deployment: {kind: "Deployment", metadata: {namespace: "n", name: "d", generation: 2}, spec: {replicas: 1},
      status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}},
    container: {name: "c", ready: true, restartCount: 0, state: {running: {startedAt: ago(20)}}}} | '"$1"'
    | {items: [.deployment, {kind: "Pod", metadata: {namespace: "n", name: "p"},
      status: {phase: "Running", containerStatuses: [.container]}}]}' >"$RUN/given"
  stub kubectl 'cat "$RUN/given"'
  system_pods_are_sound && echo sound || true
}

@test "a container that keeps crashing is noticed, even while it runs and counts as ready" {
  [[ $(fault_of .) == sound ]]
  [[ $(fault_of '.container += {restartCount: 4, lastState: ran(30)}') == "c in n/p has only just started, after 4 restarts." ]]
  [[ $(fault_of '.container += {restartCount: 4, state: {waiting: {reason: "CrashLoopBackOff"}}}') == *CrashLoopBackOff* ]]
  [[ $(fault_of '.container.state.running.startedAt = ago(1)') == *"only just started." ]]
}

@test "restarts in the past are no fault" {
  [[ $(fault_of '.container += {restartCount: 4, lastState: ran(2)}') == sound ]]
  [[ $(fault_of '.container += {restartCount: 4, lastState: ran(4000)}') == sound ]]
}

@test "a rollout that is not over is a fault" {
  [[ $(fault_of '.deployment.status.replicas = 2') == "n/d has 1 of 2 pods up to date and available." ]]
  [[ $(fault_of '.deployment.metadata.generation = 3') != sound ]]
  [[ $(fault_of 'del(.deployment.status.availableReplicas)') == *"0 of 1"* ]]
}
