# Every version, image and download address. A model can override each.

kubernetes:
  # newestPatch: from the project's release notices. cloudProvider: the tag that the chart pairs with the minor.
  "1.33": {newestPatch: 10, cloudProvider: 1.33.12}
  "1.34": {newestPatch: 10, cloudProvider: 1.34.9}
  "1.35": {newestPatch: 7, cloudProvider: 1.35.4}
  "1.36": {newestPatch: 4, cloudProvider: 1.36.0}

images:
  kubernetesRepository: registry.k8s.io
  pauseTag: "3.10.1"
  microsoftRegistry: mcr.microsoft.com
  cloudProviderPath: oss/v2/kubernetes

# A download without a version has Kubernetes's. `unpack` is the number of leading folders to strip from an archive.
downloads:
  jq:
    version: 1.8.2
    url: https://github.com/jqlang/jq/releases/download/jq-{version}/jq-linux-{arch}
    checksums: https://github.com/jqlang/jq/releases/download/jq-{version}/sha256sum.txt
    destination: /opt/bin/jq
  # containerd's RELEASES.md lists 2.1 and later for 1.33, and 2.2 and later for 1.36.
  containerd:
    version: 2.3.2
    url: https://github.com/containerd/containerd/releases/download/v{version}/containerd-{version}-linux-{arch}.tar.gz
    checksums: "{url}.sha256sum"
    destination: /opt/bin
    unpack: 1
  runc:
    version: 1.4.3
    url: https://github.com/opencontainers/runc/releases/download/v{version}/runc.{arch}
    checksums: https://github.com/opencontainers/runc/releases/download/v{version}/runc.sha256sum
    destination: /opt/bin/runc
  cniPlugins:
    version: 1.9.1
    url: https://github.com/containernetworking/plugins/releases/download/v{version}/cni-plugins-linux-{arch}-v{version}.tgz
    checksums: "{url}.sha256"
    destination: /opt/cni/bin
    unpack: 0
  kubelet:
    url: https://dl.k8s.io/release/v{version}/bin/linux/{arch}/kubelet
    checksums: "{url}.sha256"
    destination: /opt/bin/kubelet
  kubeadm:
    url: https://dl.k8s.io/release/v{version}/bin/linux/{arch}/kubeadm
    checksums: "{url}.sha256"
    destination: /opt/bin/kubeadm
    mastersOnly: true
  kubectl:
    url: https://dl.k8s.io/release/v{version}/bin/linux/{arch}/kubectl
    checksums: "{url}.sha256"
    destination: /opt/bin/kubectl
    mastersOnly: true
  helm:
    version: 4.2.0
    url: https://get.helm.sh/helm-v{version}-linux-{arch}.tar.gz
    checksums: "{url}.sha256sum"
    destination: /opt/bin
    unpack: 1
    mastersOnly: true
  # The digest is the one in the chart repository's index.yaml, which has no checksum files.
  cloudProviderChart:
    version: 1.36.0
    url: https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo/cloud-provider-azure-{version}.tgz
    sha256: f332f19ba19a25c9f7825a10679c9b2bb0d2b0a18a34f8109e3aa61931a9b83d
    destination: /opt/kubewright/charts/cloud-provider-azure.tgz
    mastersOnly: true

distros:
  ubuntu-24.04:
    publisher: Canonical
    offer: ubuntu-24_04-lts
    skus: {amd64: server, generation1: server-gen1, arm64: server-arm64}
  ubuntu-22.04:
    publisher: Canonical
    offer: 0001-com-ubuntu-server-jammy
    skus: {amd64: 22_04-lts-gen2, generation1: 22_04-lts, arm64: 22_04-lts-arm64}

publicCloud:
  name: AzurePublicCloud
  resourceManager: https://management.azure.com
  storageSuffix: core.windows.net
  storageAudience: https://storage.azure.com/
  vmDnsSuffix: cloudapp.azure.com
  metadataAddress: 169.254.169.254
  hostAddress: 168.63.129.16
