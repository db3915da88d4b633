# The fates of add-ons and components. core.yaml explains the format.

- paths:
    [K.customKubeAPIServerImage, K.customKubeControllerManagerImage, K.customKubeProxyImage,
     K.customKubeSchedulerImage, K.customCcmImage, K.components, K.cloudControllerManagerConfig]
  otherwise: unsupported
  reason: Components run as kubeadm and their charts define them.
- paths: [addon.coredns, addon.kube-proxy, addon.cloud-node-manager, addon.azure-cloud-provider, addon.ip-masq-agent]
  accepts: ["on"]
  otherwise: unsupported
  reason: It is always on, with its usual settings.
- paths: [addon.kube-dns]
  accepts: ["off"]
  otherwise: translated
  reason: Cluster DNS is CoreDNS.
- paths: [addon.tiller]
  accepts: ["off"]
  otherwise: ignored
  reason: Helm has needed no Tiller since version 3.
- paths: [addon.rescheduler, addon.azure-cni-networkmonitor]
  accepts: ["off"]
  otherwise: ignored
  reason: Today's Kubernetes needs no such helper.
- paths: [addon.aci-connector, addon.kubernetes-dashboard, addon.scheduled-maintenance]
  accepts: ["off"]
  otherwise: dead
  reason: The version that aks-engine installed does not run on today's Kubernetes.
  fix: Remove it, and install a successor with Helm.
- paths:
    [addon.aad, addon.aad-pod-identity, addon.antrea, addon.appgw-ingress, addon.audit-policy,
     addon.azure-arc-onboarding, addon.azure-csi-storage-classes, addon.azure-npm-daemonset, addon.azure-policy,
     addon.azure-storage-classes, addon.azuredisk-csi-driver, addon.azurefile-csi-driver, addon.blobfuse-flexvolume,
     addon.calico-daemonset, addon.cilium, addon.cluster-autoscaler, addon.container-monitoring,
     addon.csi-secrets-store, addon.flannel, addon.keyvault-flexvolume, addon.metrics-server,
     addon.node-problem-detector, addon.nvidia-device-plugin, addon.pod-security-policy, addon.smb-flexvolume]
  accepts: ["off"]
  otherwise: unsupported
  reason: The add-ons are CoreDNS, kube-proxy and the cloud provider.
