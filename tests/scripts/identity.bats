load helpers

setup() {
  setup_node
  echo '{"self": {"slot": 1, "name": "m1", "address": "10.0.0.5"}, "masters": [{}, {}], "issuer": "https://oidc.test/i",
    "encryption": {"keys": ["new", "key0"], "folder": "/registry/secrets"},
    "principal": {"clientId": "app", "tokenUrl": "https://login.test/token", "scope": "s"},
    "azure": {"resourceManager": "https://arm.test", "nodeGroup": "/g"}}' >"$BUNDLE/node.json"
  jq --null-input '{files: {"/etc/kubernetes/pki/encryption.json": "new",
    "/etc/kubernetes/azure.json": ({aadClientSecret: "a&b c\n"} | tojson)}}' >"$BUNDLE/secrets.json"
  mkdir -p "$ROOT/etc/kubernetes/pki"
  printf old >"$ROOT/etc/kubernetes/pki/encryption.json"
}

edit_document() {
  jq "$1" "$BUNDLE/node.json" >"$RUN/edited" && mv "$RUN/edited" "$BUNDLE/node.json"
}

# in_etcd KEY...: one Secret under each, named after its place, and served in pages of two as etcd would.
in_etcd() {
  jq --null-input '$ARGS.positional | to_entries | map({key: "/registry/secrets/ns/s\(.key)",
    value: "k8s:enc:secretbox:v1:\(.value):\u0001 a:b\n"})' --args "$@" >"$RUN/store"
  etcd_call() {
    jq --argjson asked "$3" 'map(select(.key >= ($asked.key | @base64d) and .key < ($asked.range_end // "" | @base64d)))
      | {kvs: .[:2] | map(map_values(@base64)), more: (length > 2)}' "$RUN/store" >"$RUN/etcd"
  }
}

@test "a key that is still in use is not taken away, on whichever page its Secret is" {
  in_etcd key0 key0 new key0 lost
  run refuse_unreadable_secrets
  [[ $status != 0 && $(<"$RUN/cause") == "Some Secrets are encrypted with lost, "* ]]
  [[ $(wc -l <"$RUN/stored") == 5 ]]
}

@test "keys may change while every Secret stays readable" {
  in_etcd key0 new key0
  refuse_unreadable_secrets
  [[ $(tail -n 1 "$RUN/stored") == "key0 ns s2" ]]
}

@test "the last master rewrites only the Secrets under another key, until none is left" {
  in_etcd new key0 new
  stub kubectl 'sed -i s/key0/new/ "$RUN/store"'
  rewrite_secrets
  [[ $(calls_to kubectl) == 1 && $(calls_to "patch secret .* --namespace ns s1$") == 1 ]]
}

@test "no Secret is rewritten while a later master may still use the old key" {
  in_etcd key0
  KUBEWRIGHT_NEXT=0 rewrite_secrets
  edit_document '.self.slot = 0'
  rewrite_secrets
  [[ $(calls_to kubectl) == 0 ]]
}

@test "a Secret that cannot be rewritten fails the update" {
  in_etcd key0
  stub kubectl 'echo "a webhook denied the request" >&2; exit 1'
  set_deadline 0
  run rewrite_secrets
  [[ $status != 0 && $(<"$RUN/cause") == *"a webhook denied"* ]]
}

@test "a new client secret is tried, and is never an argument" {
  serve '*/token) reply 200 "{\"access_token\": \"t0ken\"}" ;; https://arm.test/g?*) reply 200 ;;'
  check_new_principal
  [[ $(cat "$RUN/client-secret" && echo .) == $'a&b c\n.' ]]
  [[ $(calls_to curl) == 2 && $(calls_to 'a&b\|t0ken') == 0 ]]
}

@test "a principal that signs in but has no role fails the update" {
  serve '*/token) reply 200 "{\"access_token\": \"t\"}" ;; https://arm.test/*) reply 403 ;;'
  set_deadline 0
  run check_new_principal
  [[ $status != 0 && $(<"$RUN/cause") == *"HTTP 403 when it read the node group"* ]]
}

@test "after a new secret only the pods that a controller brings back and that mount azure.json restart, once" {
  install_secret_files
  jq --null-input '{items: [["reader", "ReplicaSet", "/etc/kubernetes/"], ["static", "Node", "/etc/kubernetes"],
    ["other", "DaemonSet", "/etc/kubernetes/pki"]] | map({metadata: {name: .[0], ownerReferences: [{kind: .[1]}]},
    spec: {volumes: [{emptyDir: {}}, {hostPath: {path: .[2]}}]}})}' >"$RUN/given"
  stub kubectl 'cat "$RUN/given"'
  restart_readers_of_azure_json
  restart_readers_of_azure_json
  [[ $(calls_to delete) == 1 && $(calls_to "wait=false reader$") == 1 ]]
}

@test "an issuer that nobody can read fails the update, though its documents were written" {
  stub kubectl 'echo {}'
  authorize() { :; }
  serve 'https://oidc.test/*) if [[ $output == /dev/null ]]; then reply 201; else reply 409; fi ;;'
  set_deadline 0
  run publish_issuer
  [[ $status != 0 && $(<"$RUN/cause") == *"cannot be read without credentials"* ]]
}

@test "the credential provider answers with the registry's token, and with nothing if it gets none" {
  stub curl 'case ${*: -1} in
    http://192.0.2.1/*) echo "{\"access_token\": \"t0ken\"}" ;;
    https://r.test/oauth2/exchange) [[ $(cat) == t0ken ]] && cat "$RUN/answer" ;;
  esac'
  provide() { bash "$LINUX/boot/registry-credentials.sh" r.test 192.0.2.1 /identity audience <<<'{}'; }
  echo '{"refresh_token": "pass"}' >"$RUN/answer"
  [[ $(provide | jq --raw-output '.auth["r.test"].password') == pass && $(calls_to t0ken) == 0 ]]
  echo '{}' >"$RUN/answer"
  run provide
  [[ $status != 0 && -z $output ]]
}
