load helpers

setup() {
  setup_node
  source "$LINUX/actions/converge.sh"
  source "$LINUX/actions/admit.sh"
  jq --null-input '{masters: [range(3) | {name: "m\(.)", address: "192.0.2.\(. + 5)"}], self: {slot: 0}, epoch: 0, roleSeconds: 600,
    metadataAddress: "metadata.test", azure: {identity: "id", storageAudience: "s", container: "https://blobs.test/etcd"}}' >"$BUNDLE/node.json"
}

TOKEN='*/oauth2/token) reply 200 "{\"access_token\": \"sesame\"}" ;;'

@test "kubeadm is pointed at the master that runs admit, which need not be the first" {
  mkdir "$BUNDLE/kubeadm"
  echo '{"localAPIEndpoint": {"advertiseAddress": "192.0.2.5"}}' | tee "$BUNDLE"/kubeadm/{init,cluster,kube-proxy}.json
  stub uname 'echo m2'
  write_addon_config
  [[ $(sed '/^---/,$d' "$RUN/kubeadm.yaml" | jq --raw-output .localAPIEndpoint.advertiseAddress) == 192.0.2.7 ]]
}

@test "the wait for the storage role has its own deadline, and leaves the others their time" {
  serve "$TOKEN */formed) if ((\$(grep -c /formed \$CALLS) < 4)); then reply 403; else reply 200; fi ;;"
  set_deadline 0
  wait_for_storage_role
  [[ $(calls_to /formed) == 4 ]] && ((DEADLINE - SECONDS <= 0))
}

@test "the sandbox image that containerd is told to use is pulled, and recorded only then" {
  echo 'sandbox_image = "registry.test/pause:1"' | write_file /etc/containerd/config.toml 600
  stub ctr 'echo "ctr: registry.test/pause:1: not found" >&2; exit 1'
  run ensure_sandbox_image
  [[ $status != 0 && ! -e $STATE/pulled-sandbox ]]
  rm "$RUN/cause"
  stub ctr :
  ensure_sandbox_image
  [[ $(calls_to 'images pull.* registry.test/pause:1$') == 2 && -s $STATE/pulled-sandbox ]]
}

@test "snapshots are listed past a page that is empty" {
  name() { echo "<Blob><Name>snapshots/2026010$1T000000Z-scheduled.db.gz</Name></Blob>"; }
  serve "$TOKEN *marker=a%2B) reply 200 '<NextMarker>b</NextMarker>' ;; *marker=b) reply 200 '$(name 2)<NextMarker />' ;;
    *comp=list*) reply 200 '$(name 1)<NextMarker>a+</NextMarker>' ;;"
  try_list_snapshots
  [[ $(cut -c 1-8 "$RUN/snapshots" | xargs) == "20260101 20260102" ]]
}

@test "only our own storage classes whose parameters differ are made anew" {
  jq --null-input '("same", "changed", "theirs") | {kind: "StorageClass", metadata: {name: .}, parameters: {a: "1"}}' >"$RUN/objects"
  jq --slurp '{items: map(.metadata.name as $name | .parameters.a = (if $name == "same" then "1" else "0" end)
    | .metadata.annotations["meta.helm.sh/release-name"] = if $name == "theirs" then null else "azure-storage-classes" end)}' \
    "$RUN/objects" >"$RUN/live"
  stub kubectl '[[ $3 != get ]] || cat "$RUN/live"'
  try_delete_changed_classes
  [[ $(calls_to delete) == 1 && $(calls_to 'delete storageclass changed$') == 1 ]]
}

@test "a master is not taken for gone when the API does not answer" {
  stub kubectl 'exit 1'
  run try_drain_node m3
  [[ $status == 1 && $(calls_to kubectl) != 0 ]]
}

@test "the kubelet is restarted only when its node has just been given its role" {
  stub systemctl :
  show_kubelet_its_role
  echo '{"metadata": {"labels": {"node-role.kubernetes.io/control-plane": ""}}}' >"$RUN/masters"
  show_kubelet_its_role
  [[ $(calls_to 'restart kubelet') == 0 ]]
  echo '{"metadata": {"labels": {}}}' >"$RUN/masters"
  show_kubelet_its_role
  [[ $(calls_to 'restart kubelet') == 1 ]]
}
