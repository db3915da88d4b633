# shellcheck shell=bash
# Add-ons, as Helm releases. A manifest is wrapped in a chart, so that what leaves it leaves the cluster too.

# Marks the releases that kubewright may remove.
OURS=kubewright.io/managed=true
# What Helm or the API server says of a fault that no retry lifts.
LASTING_FAULTS='execution error|parse error|template: |specifications of the schema|requires kubeVersion|is invalid|invalid ownership'
LASTING_FAULTS+='|no matches for kind|not declared in schema|failed to create typed patch|post render|missing in charts/'

# install_releases STAGE
install_releases() {
  local releases release
  mapfile -t releases < <(doc_items "(.releases | map(select(.stage == \"$1\")))")
  for release in "${releases[@]}"; do install_release "$release"; done
}

install_release() {
  local name namespace chart arguments
  name=$(field "$1" .name) namespace=$(field "$1" .namespace)
  chart=$CHARTS/$name.tgz
  if [[ $(field "$1" .download) != null ]]; then
    mapfile -t arguments < <(field "$1" '.download | .url, .sha256, .checksums')
    ensure_chart "$name" "${arguments[@]}"
  fi
  step addons "Installing $name"
  if [[ $(field "$1" .once) == true ]]; then
    wait_for "Helm" "Read the log below." try_list_releases --deployed
    if grep --quiet --line-regexp --fixed-strings "$namespace/$name" "$RUN/installed"; then return; fi
  fi
  if [[ $(field "$1" .isManifest) == true ]]; then
    chart=$RUN/$name
    wrap_manifest "$name" "$chart"
    if [[ $name == azure-storage-classes ]]; then wait_for "the API server" "Read the log below." try_delete_changed_classes; fi
  fi
  [[ $namespace == kube-system ]] || wait_for "the API server" "Read the log below." try_ensure_namespace "$1"
  install_definitions "$chart"
  given_text "$name" values >"$RUN/given-values"
  wait_for "Helm" "Read the log below." try_helm_upgrade "$name" "$namespace" "$chart"
}

# given_text NAME values|manifest: the model's own words, which may hold secrets.
given_text() {
  [[ -e $BUNDLE/secrets.json ]] || return 0
  jq --raw-output --arg name "$1" --arg part "$2" '.addons[$name][$part] // ""' "$BUNDLE/secrets.json"
}

# wrap_manifest NAME FOLDER: the objects are a file and not a template, so that braces in them stay text.
wrap_manifest() {
  local source=$BUNDLE/releases/$1/objects.json
  mkdir -p "$2"/{templates,crds}
  if [[ ! -e $source ]]; then
    source=$RUN/manifest
    given_text "$1" manifest >"$source"
  fi
  kubectl patch --local --type merge --patch '{}' --output json --filename "$source" >"$RUN/objects"
  jq --raw-output 'select(.kind == "CustomResourceDefinition") | "---", .' "$RUN/objects" >"$2/crds/all.yaml"
  jq --raw-output 'select(.kind != "CustomResourceDefinition") | "---", .' "$RUN/objects" >"$2/objects"
  echo '{{ .Files.Get "objects" }}' >"$2/templates/objects.yaml"
  jq --null-input --arg name "$1" '{apiVersion: "v2", name: $name, version: "0.0.0"}' >"$2/Chart.yaml"
}

# A storage class's parameters cannot change, so Helm must make it anew. Its volumes and claims stay as they are.
try_delete_changed_classes() {
  local changed
  kube get storageclasses --output json >"$RUN/classes" || return
  changed=$(jq --raw-output --slurpfile live "$RUN/classes" 'select(.kind == "StorageClass") | . as $wanted | $live[0].items[]
    | select(.metadata.name == $wanted.metadata.name and .parameters != $wanted.parameters
      and .metadata.annotations["meta.helm.sh/release-name"] == "azure-storage-classes").metadata.name' "$RUN/objects") || return
  xargs --no-run-if-empty kubectl --request-timeout 30s delete storageclass <<<"$changed"
}

# Applied under one owner, so that a label that the model no longer asks for goes.
try_ensure_namespace() {
  field "$1" '{apiVersion: "v1", kind: "Namespace", metadata: {name: .namespace, labels: .namespaceLabels}}' |
    kube apply --server-side --force-conflicts --field-manager "kubewright-$(field "$1" .name)" --filename -
}

# Helm itself would never upgrade a chart's CRDs.
install_definitions() {
  helm show crds "$1" >"$RUN/definitions.yaml"
  grep --quiet CustomResourceDefinition "$RUN/definitions.yaml" || return 0
  apply_file "$RUN/definitions.yaml"
  wait_for "the chart's CRDs" "Read the log below." try_see_established
}

try_see_established() {
  kube get --filename "$RUN/definitions.yaml" --output json | jq --exit-status '[.items[]? // .]
    | all(any(.status.conditions[]?; .type == "Established" and .status == "True"))'
}

# try_helm_upgrade NAME NAMESPACE CHART
try_helm_upgrade() {
  HELM_PLUGINS=$BUNDLE/helm helm upgrade --install --namespace "$2" --labels "$OURS" --history-max 5 --skip-crds \
    --server-side true --force-conflicts --reset-values --values "$BUNDLE/releases/$1/values.json" --values "$RUN/given-values" \
    --post-renderer patch --post-renderer-args "$BUNDLE/releases/$1/patch.json" "$1" "$3" >/dev/null 2>"$RUN/helm" && return
  # The lines before the error are Helm's log, and may quote the values.
  sed --in-place --quiet '/^Error: /,$p' "$RUN/helm"
  if grep --quiet --extended-regexp "$LASTING_FAULTS" "$RUN/helm"; then
    fail "$(head -c 1500 "$RUN/helm")" "Correct the add-on $1 in the model, and run \`pulumi up\` again."
  fi
  # A run that was killed leaves its revision pending, and Helm then refuses every later one.
  kube delete secret --namespace "$2" >/dev/null \
    --selector "owner=helm,name=$1,status in (pending-install,pending-upgrade,pending-rollback,uninstalling)"
  cat "$RUN/helm"
  return 1
}

# try_list_releases [HELM-ARGUMENT...]: leaves ours in $RUN/installed, each as NAMESPACE/NAME.
try_list_releases() {
  helm list --all-namespaces --selector "$OURS" --max 0 --output json "$@" >"$RUN/release-list" &&
    jq --raw-output '.[] | "\(.namespace)/\(.name)"' "$RUN/release-list" >"$RUN/installed"
}

# Namespaces and CRDs stay, since deleting them would delete the user's objects.
remove_unwanted_releases() {
  local unwanted release
  step addons "Looking for add-ons that were switched off"
  wait_for "Helm" "Read the log below." try_list_releases
  doc '.wantedReleases[]' >"$RUN/wanted"
  mapfile -t unwanted < <(grep --invert-match --line-regexp --fixed-strings --file "$RUN/wanted" "$RUN/installed" || true)
  for release in "${unwanted[@]}"; do
    step addons "Removing ${release#*/}"
    wait_for "Helm" "Read the log below." helm uninstall --ignore-not-found --namespace "${release%/*}" "${release#*/}"
    rm -f "$CHARTS/${release#*/}.tgz"
  done
}

# The cluster-init component. Each text is applied once, and nothing of it is ever removed.
apply_initial_manifest() {
  local digest
  given_text cluster-init manifest >"$RUN/cluster-init.yaml"
  grep --quiet . "$RUN/cluster-init.yaml" || return 0
  step addons "Applying cluster-init"
  digest=$(digest_of "$RUN/cluster-init.yaml")
  wait_for "the API server" "Read the log below." try_read_applied
  [[ $(<"$RUN/applied") != "$digest" ]] || return 0
  apply_file "$RUN/cluster-init.yaml"
  jq --null-input --arg digest "$digest" '{apiVersion: "v1", kind: "Secret",
    metadata: {namespace: "kube-system", name: "kubewright-cluster-init"}, data: {digest: $digest | @base64}}' >"$RUN/applied.json"
  apply_file "$RUN/applied.json"
}

try_read_applied() {
  kube get secret --namespace kube-system kubewright-cluster-init --ignore-not-found \
    --output 'go-template={{ .data.digest | base64decode }}' >"$RUN/applied"
}
