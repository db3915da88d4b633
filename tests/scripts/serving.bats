load helpers

NIC='{"properties": {"ipConfigurations": [
  {"properties": {"primary": true, "privateIPAddress": "10.0.1.4", "publicIPAddress": {"id": "/public"}}},
  {"properties": {"primary": false, "privateIPAddress": "10.0.1.5"}},
  {"properties": {"primary": false, "privateIPAddress": "fd12:0db8::4", "privateIPAddressVersion": "IPv6"}}]}}'

setup() {
  setup_node
  export NIC
  echo '{"azure": {"resourceManager": "https://arm.test"}}' >"$BUNDLE/node.json"
  echo '{"one": "/nic"}' >"$RUN/machines"
  touch "$RUN/resourceManager.header"
  serve '*/nic\?*) reply 200 "$NIC" ;; */public\?*) reply 200 "{\"properties\": {\"ipAddress\": \"203.0.113.7\"}}" ;;'
}

# judge USER COMMON-NAME ALTERNATIVE-NAMES [AGE [OPENSSL-ARGUMENT...]]
judge() {
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null -subj "/O=system:nodes/CN=$2" \
    -addext "subjectAltName=$3" "${@:5}" -out "$RUN/made.pem" 2>/dev/null
  run judge_request "$(jq --null-input --rawfile pem "$RUN/made.pem" --arg user "$1" --argjson age "${4:-0}" '{
    metadata: {creationTimestamp: (now - $age | floor | todate)},
    spec: {username: $user, groups: ["system:nodes"], request: ($pem | @base64)}}')"
}

@test "a node gets its own name, and its private, IPv6 and public addresses" {
  judge system:node:one system:node:one DNS:one,IP:10.0.1.4,IP:fd12:db8::4,IP:203.0.113.7
  [[ $status == 0 && $output == approve ]]
}

@test "any other name or address is denied, also one that its pods use" {
  for extra in DNS:kubernetes DNS:one.other IP:10.0.0.1 IP:10.0.1.5 IP:10.0.1.40 URI:https://one email:a@one; do
    judge system:node:one system:node:one "DNS:one,IP:10.0.1.4,$extra"
    [[ $status == 0 && $output == "Azure does not give"* ]]
  done
}

@test "nobody asks for another node" {
  judge system:node:two system:node:one DNS:one
  [[ $output == "It is not a node's request"* ]]
  judge system:bootstrap:abcdef system:node:one DNS:one
  [[ $output == "It is not a node's request"* ]]
}

@test "a request with text that looks like the end of its names is denied" {
  judge system:node:one system:node:one 'DNS:one,DNS:Signature Algorithm: x,DNS:kubernetes'
  [[ $status == 0 && $output != approve ]]
}

@test "a machine that Azure does not list waits, and is denied after five minutes" {
  judge system:node:two system:node:two DNS:two
  [[ $status != 0 && -z $output ]]
  judge system:node:two system:node:two DNS:two 400
  [[ $status == 0 && $output == "Azure has no such machine." ]]
}

@test "nothing is decided while Azure does not answer" {
  serve '*) reply 429 {} ;;'
  judge system:node:one system:node:one DNS:one
  [[ $status != 0 && $output != *approve* ]]
}
