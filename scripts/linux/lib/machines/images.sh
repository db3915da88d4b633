# shellcheck shell=bash
# The control plane's images.

kubeadm_images() {
  kubeadm config images "$@" --kubernetes-version "$(doc .kubernetesVersion)" --image-repository "$(doc .imageRepository)"
}

try_pull_images() {
  kubeadm_images pull --cri-socket unix:///run/containerd/containerd.sock >"$RUN/pull" 2>&1 && return
  grep --invert-match 'To see the stack trace' "$RUN/pull" | tail -n 1 | tee "$RUN/pull-error"
  if grep --quiet 'code = NotFound' "$RUN/pull-error"; then
    fail "An image does not exist: $(<"$RUN/pull-error")" "Check kubernetesImageBase and mirrorProfile.registries."
  fi
  return 1
}

ensure_images() {
  step image "Pulling the control plane's images" unit_log containerd
  wait_for "the registry" "Check that the machine can resolve and reach it." try_pull_images
}
