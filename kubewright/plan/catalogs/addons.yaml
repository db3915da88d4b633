# The charts that Helm installs.

downloads:
  # The digest is the one in the chart repository's index.yaml, which has no checksum files.
  cloudProviderChart:
    version: 1.36.0
    url: https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo/cloud-provider-azure-{version}.tgz
    sha256: f332f19ba19a25c9f7825a10679c9b2bb0d2b0a18a34f8109e3aa61931a9b83d
    destination: /opt/kubewright/charts/cloud-provider-azure.tgz
    mastersOnly: true

# The built-in add-ons, in the order of installation. An add-on's `chart` in the model overrides where each comes from.
#
# sha256      From the publisher's index.yaml. Where that is built at release and kept nowhere, `checksums` names it.
# containers  What addons[].containers may name. `formerly` holds aks-engine's names for them.
# operated    Containers that the chart's operator makes. Only their resources can be set.
# callers     The containers that call Azure or the internet, and so get the proxy and extra root certificates.
# readers     The Deployments that read azure.json. `onHostPorts` are those whose pods cannot share a node.
# images      What the chart pulls with kubewright's values, or has its operator pull. `kubewright lab charts` checks it.
addons:
  azure-cloud-provider:
    stage: network
    release: cloud-provider-azure
    chart: cloud-provider-azure
    containers: [cloud-controller-manager, cloud-node-manager]
    callers: [cloud-controller-manager]
    readers: [cloud-controller-manager]
    cloudReaders: [cloud-controller-manager]

  calico:
    stage: network
    chart: tigera-operator
    namespace: tigera-operator
    operatedNamespace: calico-system
    version: 3.31.7
    url: https://github.com/projectcalico/calico/releases/download/v{version}/tigera-operator-v{version}.tgz
    checksums: https://github.com/projectcalico/calico/releases/download/v{version}/SHA256SUMS
    containers: [tigera-operator]
    operated: [calico-node, calico-typha]
    images:
      - quay.io/tigera/operator:v1.40.15
      - quay.io/calico/apiserver:v3.31.7
      - quay.io/calico/cni:v3.31.7
      - quay.io/calico/kube-controllers:v3.31.7
      - quay.io/calico/node:v3.31.7
      - quay.io/calico/typha:v3.31.7

  cilium:
    stage: network
    chart: cilium
    version: 1.19.6
    url: https://helm.cilium.io/cilium-{version}.tgz
    sha256: 21c43cf53841f9ab0375047d95aa4c64051ea52bbd2c679416e6408f5f1c9179
    containers: [cilium-agent, cilium-envoy, cilium-operator, apply-sysctl-overwrites, clean-cilium-state, config,
                 install-cni-binaries, mount-bpf-fs, mount-cgroup]
    images:
      - quay.io/cilium/cilium:v1.19.6@sha256:0df5b2750b64c49843aba1d649e9eaf61467cb0645ad3171db6f6962c095ac92
      - quay.io/cilium/cilium-envoy:v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc@sha256:767101fb8a5e38f055778cb43b7aa8eed80450b37f8121effac3d9de9e06dc99
      - quay.io/cilium/operator-generic:v1.19.6@sha256:0db4ca4e06969d8904ee036617795d0e9c3228cf7b8d902ba74fc2bb98d2d665

  antrea:
    stage: network
    chart: antrea
    version: 2.6.3
    url: https://github.com/antrea-io/antrea/releases/download/v{version}/antrea-chart.tgz
    sha256: c370f291c24c48639e0f3eb0d5266870f97c6f6f28cabb3ab49277d12841c6f8
    containers: [antrea-agent, antrea-controller, antrea-ovs, install-cni]
    images: [docker.io/antrea/antrea-agent-ubuntu:v2.6.3, docker.io/antrea/antrea-controller-ubuntu:v2.6.3]

  flannel:
    stage: network
    chart: flannel
    version: 0.28.9
    url: https://github.com/flannel-io/flannel/releases/download/v{version}/flannel.tgz
    checksums: https://flannel-io.github.io/flannel/index.yaml
    containers: [kube-flannel, install-cni, install-cni-plugin]
    images: [ghcr.io/flannel-io/flannel:v0.28.9, ghcr.io/flannel-io/flannel-cni-plugin:v1.9.1-flannel3]

  coredns:
    release: coredns-autoscaler
    chart: cluster-proportional-autoscaler
    version: 1.1.0
    url: https://github.com/kubernetes-sigs/cluster-proportional-autoscaler/releases/download/helm-chart-cluster-proportional-autoscaler-{version}/cluster-proportional-autoscaler-{version}.tgz
    sha256: b372350e54fe38d8a16de843d0e33053d8f317417b455cfb927210a37976f5e9
    containers: [cluster-proportional-autoscaler]
    formerly: {coredns-autoscaler: cluster-proportional-autoscaler}
    images:
      - registry.k8s.io/cpa/cluster-proportional-autoscaler:1.8.6

  azuredisk-csi-driver:
    chart: azuredisk-csi-driver
    version: 1.34.5
    url: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/master/charts/v{version}/azuredisk-csi-driver-{version}.tgz
    sha256: b40c3bc9b532848667193f6955c38014b8e12507feeba31068c11e251d3dd89a
    containers: [azuredisk, csi-attacher, csi-snapshotter, csi-provisioner, csi-resizer, liveness-probe, node-driver-registrar]
    formerly: {azuredisk-csi: azuredisk, livenessprobe: liveness-probe, csi-node-driver-registrar: node-driver-registrar}
    callers: [azuredisk]
    readers: [csi-azuredisk-controller]
    cloudReaders: [azuredisk]
    windowsApiCallers: [azuredisk]
    onHostPorts: [csi-azuredisk-controller]
    images:
      - mcr.microsoft.com/oss/v2/kubernetes-csi/azuredisk-csi:v1.34.5
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-attacher:v4.12.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-snapshotter:v8.6.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-node-driver-registrar:v2.17.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-provisioner:v6.3.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-resizer:v2.2.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0
    windowsImages: [mcr.microsoft.com/oss/v2/kubernetes-csi/azuredisk-csi:v1.34.5-windows-hp]

  azurefile-csi-driver:
    chart: azurefile-csi-driver
    version: 1.35.7
    url: https://raw.githubusercontent.com/kubernetes-sigs/azurefile-csi-driver/master/charts/v{version}/azurefile-csi-driver-{version}.tgz
    sha256: 4bb6051e67756d479246978bd6c610ef1a05a45ca179a10c4b7e7781c0454669
    containers: [azurefile, install-azurefile-proxy, csi-snapshotter,
                 csi-provisioner, csi-resizer, liveness-probe, node-driver-registrar]
    formerly: {azurefile-csi: azurefile, livenessprobe: liveness-probe, csi-node-driver-registrar: node-driver-registrar}
    callers: [azurefile]
    readers: [csi-azurefile-controller]
    cloudReaders: [azurefile]
    windowsApiCallers: [azurefile]
    onHostPorts: [csi-azurefile-controller]
    images:
      - mcr.microsoft.com/oss/v2/kubernetes-csi/azurefile-csi:v1.35.7
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-snapshotter:v8.5.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-node-driver-registrar:v2.17.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-provisioner:v6.3.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-resizer:v2.2.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0
    windowsImages: [mcr.microsoft.com/oss/v2/kubernetes-csi/azurefile-csi:v1.35.7-windows-hp]

  metrics-server:
    chart: metrics-server
    version: 3.13.1
    url: https://github.com/kubernetes-sigs/metrics-server/releases/download/metrics-server-helm-chart-{version}/metrics-server-{version}.tgz
    sha256: 084e6edb680cf4e2acc30bd496568c53fdf663cbacf6e17876b25785c35b7a13
    containers: [metrics-server]
    images: [registry.k8s.io/metrics-server/metrics-server:v0.8.1]

  blob-csi-driver:
    chart: blob-csi-driver
    version: 1.27.9
    url: https://raw.githubusercontent.com/kubernetes-sigs/blob-csi-driver/master/charts/v{version}/blob-csi-driver-{version}.tgz
    sha256: b394322b5f2653da35435388239e1cf4a57972a46316b494e82e2d9465d118cd
    containers: [blob, aznfswatchdog, install-blobfuse-proxy, csi-provisioner, csi-resizer, liveness-probe, node-driver-registrar]
    formerly: {blobfuse-flexvolume: blob}
    callers: [blob, install-blobfuse-proxy]
    readers: [csi-blob-controller]
    cloudReaders: [blob]
    onHostPorts: [csi-blob-controller]
    images:
      - mcr.microsoft.com/oss/v2/kubernetes-csi/blob-csi:v1.27.9
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-node-driver-registrar:v2.17.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-provisioner:v6.3.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-resizer:v2.2.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0

  csi-driver-smb:
    chart: csi-driver-smb
    version: 1.20.3
    url: https://raw.githubusercontent.com/kubernetes-csi/csi-driver-smb/master/charts/v{version}/csi-driver-smb-{version}.tgz
    sha256: 6dee977f6ce13a8b90a4c41b0d253f01bb3ad5d9e7db3d029477fd98ff571179
    containers: [smb, csi-provisioner, csi-resizer, liveness-probe, node-driver-registrar]
    formerly: {smb-flexvolume: smb}
    windowsApiCallers: [smb]
    onHostPorts: [csi-smb-controller]
    images:
      - registry.k8s.io/sig-storage/smbplugin:v1.20.3
      - registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
      - registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
      - registry.k8s.io/sig-storage/csi-resizer:v2.2.0
      - registry.k8s.io/sig-storage/livenessprobe:v2.19.0
    windowsImages: [registry.k8s.io/sig-storage/smbplugin:v1.20.3-windows-hp]

  csi-secrets-store:
    chart: csi-secrets-store-provider-azure
    version: 1.8.2
    url: https://azure.github.io/secrets-store-csi-driver-provider-azure/charts/csi-secrets-store-provider-azure-{version}.tgz
    sha256: 6ec47f4dfb81a49a5cc426ca965a97519551a020dbe3dafe49962a2f565cfbcb
    containers: [secrets-store, provider-azure-installer, liveness-probe, node-driver-registrar]
    formerly: {livenessprobe: liveness-probe, csi-node-driver-registrar: node-driver-registrar}
    callers: [provider-azure-installer]
    images:
      - mcr.microsoft.com/oss/v2/azure/secrets-store/provider-azure:v1.8.2
      - mcr.microsoft.com/oss/v2/kubernetes-csi/secrets-store/driver:v1.5.6
      - mcr.microsoft.com/oss/v2/kubernetes-csi/csi-node-driver-registrar:v2.14.0
      - mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.15.0

  # The project has no chart of its own, and its README names this one.
  node-problem-detector:
    chart: node-problem-detector
    version: 2.4.1
    url: oci://ghcr.io/deliveryhero/helm-charts/node-problem-detector
    sha256: abd896f2677b324ac2a5e2f816dcd76e476e0e85ae21a70a6e24ec00b0c70327
    containers: [node-problem-detector]
    images: [registry.k8s.io/node-problem-detector/node-problem-detector:v1.35.1]

  workload-identity:
    chart: workload-identity-webhook
    namespace: azure-workload-identity-system
    version: 1.6.0
    url: https://azure.github.io/azure-workload-identity/charts/workload-identity-webhook-{version}.tgz
    sha256: f9ae2925376689b88a72797aad1d531a95399fdc635ff760b59ee6f48ee2dc88
    containers: [manager]
    cloudReaders: [manager]
    images: [mcr.microsoft.com/oss/azure/workload-identity/webhook:v1.6.0]

  nvidia-device-plugin:
    chart: gpu-operator
    namespace: gpu-operator
    version: 26.3.3
    url: https://nvidia.github.io/gpu-operator/stable/gpu-operator-v{version}.tgz
    sha256: 59abb5852a24b3ae0ef757bfea3051f419acbf559ee5efd72f0672d28af56a68
    containers: [gpu-operator, master, worker, gc]
    operated: [nvidia-device-plugin]
    # The operator adds the node's system to this tag.
    driver: nvcr.io/nvidia/driver:580.126.20
    images:
      - nvcr.io/nvidia/gpu-operator:v26.3.3
      - registry.k8s.io/nfd/node-feature-discovery:v0.18.3
      - nvcr.io/nvidia/cloud-native/k8s-driver-manager:v0.11.0
      - nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.14.2
      - nvcr.io/nvidia/k8s-device-plugin:v0.19.3
      - nvcr.io/nvidia/k8s/container-toolkit:v1.19.1
      - nvcr.io/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless

  # Intel's chart needs an operator and cert-manager for this one DaemonSet, so kubewright declares it itself.
  sgx-device-plugin:
    containers: [sgx-device-plugin]
    images: [docker.io/intel/intel-sgx-plugin:0.36.0]

  azure-storage-classes: {}

  gatekeeper:
    stage: workloads
    chart: gatekeeper
    namespace: gatekeeper-system
    namespaceLabels: {admission.gatekeeper.sh/ignore: no-self-managing}
    version: 3.23.0
    url: https://open-policy-agent.github.io/gatekeeper/charts/gatekeeper-{version}.tgz
    sha256: 33f018bca8b875a9e01f447efef09414609d0d38185101207a4a6d655fe3d2a0
    containers: [manager]
    formerly: {gatekeeper: manager}
    images: [docker.io/openpolicyagent/gatekeeper:v3.23.0]

  cluster-autoscaler:
    stage: scaling
    chart: cluster-autoscaler
    version: 9.59.0
    url: https://github.com/kubernetes/autoscaler/releases/download/cluster-autoscaler-chart-{version}/cluster-autoscaler-{version}.tgz
    sha256: 90276dafe65cf5d4328ef8313baf6cfb9d130683e0c9f3c28a03b4d8a9ed8f6e
    containers: [cluster-autoscaler]
    callers: [cluster-autoscaler]
    readers: [cluster-autoscaler]
    cloudReaders: [cluster-autoscaler]
    # It runs Kubernetes's own scheduler code, so its minor must be the cluster's.
    repository: registry.k8s.io/autoscaling/cluster-autoscaler
    tags: {"1.33": v1.33.6, "1.34": v1.34.5, "1.35": v1.35.2, "1.36": v1.36.1}

# The keys of each add-on's `config`, by their kind of value. `owned` ones are dropped with a warning.
addonSettings:
  calico: {severity: logSeverityScreen, boolean: usageReportingEnabled}
  coredns: {count: cores-per-replica nodes-per-replica min-replicas max-replicas, owned: use-host-network}
  kube-proxy: {text: bind-address healthz-bind-address metrics-bind-address featureGates}
  csi-secrets-store: {boolean: enableSecretRotation syncSecret, duration: rotationPollInterval, count: metricsPort}
  gatekeeper: {count: auditInterval constraintViolationsLimit}
  node-problem-detector: {paths: systemLogMonitor customPluginMonitor systemStatsMonitor}
  # The pools' limits, and flags that each release of it from 1.33 to 1.36 has.
  cluster-autoscaler:
    owned: cloud-config cloud-provider kubeconfig namespace node-group-auto-discovery nodes
    integer:
      min-nodes max-nodes expendable-pods-priority-cutoff kube-client-burst max-bulk-soft-taint-count
      max-drain-parallelism max-graceful-termination-sec max-nodes-per-scaleup max-nodes-total
      max-scale-down-parallelism min-replica-count ok-total-unready-count scale-down-candidates-pool-min-count
      scale-down-non-empty-candidates-count v
    number:
      kube-client-qps max-total-unready-percentage scale-down-candidates-pool-ratio
      scale-down-gpu-utilization-threshold scale-down-utilization-threshold
    boolean:
      balance-similar-node-groups cordon-node-before-terminating daemonset-eviction-for-empty-nodes
      daemonset-eviction-for-occupied-nodes enforce-node-group-min-size ignore-daemonsets-utilization
      ignore-mirror-pods-utilization scale-down-enabled scale-down-unready-enabled scale-up-from-zero
      skip-nodes-with-custom-controller-pods skip-nodes-with-local-storage skip-nodes-with-system-pods
      write-status-configmap
    duration:
      initial-node-group-backoff-duration max-failing-time max-inactivity max-node-group-backoff-duration
      max-node-provision-time max-pod-eviction-time new-pod-scale-up-delay node-group-backoff-reset-timeout
      scale-down-delay-after-add scale-down-delay-after-delete scale-down-delay-after-failure
      scale-down-unneeded-time scale-down-unready-time scan-interval unremovable-node-recheck-timeout
    text:
      cores-total estimator expander gpu-total memory-total startup-taint status-taint stderrthreshold
  # For cloudControllerManagerConfig. The controller manager has the `shared` flags too.
  cloud-controller-manager:
    owned:
      allocate-node-cidrs bind-address cloud-config cloud-provider cluster-cidr cluster-name configure-cloud-routes
      controllers kubeconfig leader-elect master node-cidr-mask-size node-cidr-mask-size-ipv4
      node-cidr-mask-size-ipv6 secure-port
    shared:
      concurrent-service-syncs contention-profiling controller-start-interval feature-gates
      http2-max-streams-per-connection kube-api-burst kube-api-content-type kube-api-qps leader-elect-lease-duration
      leader-elect-renew-deadline leader-elect-retry-period min-resync-period node-monitor-period profiling
      tls-cipher-suites tls-min-version v
    own:
      enable-dynamic-reloading node-status-update-frequency route-reconciliation-period
      use-service-account-credentials
