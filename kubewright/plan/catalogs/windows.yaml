# Windows pools.

images:
  # The tag in sig-windows-tools' manifest.
  csiProxy: ghcr.io/kubernetes-sigs/sig-windows/csi-proxy:v1.1.2

# The SKU is that of Generation 1, to which Generation 2 adds -g2.
windowsVersions:
  2022: {offer: windowsserver2022, sku: 2022-datacenter-core-smalldisk, build: "20348"}
  2025: {offer: WindowsServer, sku: 2025-datacenter-core-smalldisk, build: "26100"}

# As `downloads`, whose version an item of the same name shares. A destination starts at the system drive.
windowsDownloads:
  containerd:
    url: https://github.com/containerd/containerd/releases/download/v{version}/containerd-{version}-windows-{arch}.tar.gz
    checksums: "{url}.sha256sum"
    destination: k/bin
    unpack: 1
  cniPlugins:
    url: https://github.com/containernetworking/plugins/releases/download/v{version}/cni-plugins-windows-{arch}-v{version}.tgz
    checksums: "{url}.sha256"
    destination: k/cni/bin
    unpack: 0
  kubelet:
    url: https://dl.k8s.io/release/v{version}/bin/windows/{arch}/kubelet.exe
    checksums: "{url}.sha256"
    destination: k/bin/kubelet.exe
  kubeProxy:
    url: https://dl.k8s.io/release/v{version}/bin/windows/{arch}/kube-proxy.exe
    checksums: "{url}.sha256"
    destination: k/bin/kube-proxy.exe
  kubectl:
    url: https://dl.k8s.io/release/v{version}/bin/windows/{arch}/kubectl.exe
    checksums: "{url}.sha256"
    destination: k/bin/kubectl.exe
  kubeLogRunner:
    url: https://dl.k8s.io/release/v{version}/bin/windows/{arch}/kube-log-runner.exe
    checksums: "{url}.sha256"
    destination: k/bin/kube-log-runner.exe
