# The support for add-ons and components. core.yaml explains the format.
#
# addon.NAME             An item of K.addons, whose value is on, off, or configured if it has settings.
#                        With a `successor` it is renamed; one that `accepts` off has then no bearing on its successor.
# addon.NAME.config.KEY  A setting of it, under today's name.
# component.NAME         An item of K.components.

- paths:
    [addon.antrea, addon.audit-policy, addon.azure-cloud-provider, addon.azure-storage-classes,
     addon.azuredisk-csi-driver, addon.azurefile-csi-driver, addon.blob-csi-driver, addon.calico, addon.cilium,
     addon.cluster-autoscaler, addon.coredns, addon.csi-driver-smb, addon.csi-secrets-store, addon.flannel,
     addon.gatekeeper, addon.kube-proxy, addon.metrics-server, addon.node-problem-detector,
     addon.nvidia-device-plugin, addon.sgx-device-plugin, addon.workload-identity]
  otherwise: honoured
  reason: It is built in.

- paths: [addon.blobfuse-flexvolume]
  accepts: ["off"]
  otherwise: translated
  successor: blob-csi-driver
  reason: The Blob CSI driver replaces this FlexVolume. Volumes must name blob.csi.azure.com.
- paths: [addon.smb-flexvolume]
  accepts: ["off"]
  otherwise: translated
  successor: csi-driver-smb
  reason: The SMB CSI driver replaces this FlexVolume. Volumes must name smb.csi.k8s.io.
- paths: [addon.keyvault-flexvolume]
  accepts: ["off"]
  otherwise: translated
  successor: csi-secrets-store
  reason: The Secrets Store CSI driver replaces this FlexVolume. Volumes must name a SecretProviderClass.
- paths: [addon.azure-policy]
  accepts: ["off"]
  otherwise: translated
  successor: gatekeeper
  reason: Gatekeeper enforces the constraints that you give it. Assignments of Azure Policy reach it only through Azure Arc.
- paths: [addon.aad-pod-identity]
  accepts: ["off"]
  otherwise: translated
  successor: workload-identity
  reason: Pod identity is archived. With workload identity, a federated credential replaces each AzureIdentityBinding.
- paths: [addon.kube-dns]
  accepts: ["off"]
  otherwise: translated
  successor: coredns
  reason: Cluster DNS is CoreDNS.
- paths: [addon.azure-npm-daemonset]
  accepts: ["off"]
  otherwise: translated
  successor: calico
  reason: Calico enforces network policy, since Azure is retiring its Network Policy Manager.
- paths: [addon.calico-daemonset]
  otherwise: translated
  successor: calico
  reason: Calico is installed by its operator.
- paths: [addon.cloud-node-manager]
  otherwise: translated
  successor: azure-cloud-provider
  reason: One chart holds the cloud controller and the node manager.
- paths: [addon.azure-csi-storage-classes]
  otherwise: translated
  successor: azure-storage-classes
  reason: All storage classes use CSI.

- paths: [addon.aad]
  accepts: ["on"]
  otherwise: ignored
  reason: The admin group is bound exactly when aadProfile.adminGroupID is set.
- paths: [addon.ip-masq-agent]
  accepts: ["on"]
  otherwise: translated
  reason: Every node itself gives its address to traffic that leaves the pod network, and no agent runs.
- paths: [addon.pod-security-policy]
  accepts: ["off"]
  translates: ["on"]
  otherwise: dead
  reason: PodSecurityPolicy was removed in 1.25, so no such policy is enforced.
  fix: Remove it, and set podSecurityLevel for Pod Security Admission.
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
  fix: Remove it, and list a successor's chart as an add-on of your own.
- paths: [addon.container-monitoring]
  accepts: ["off"]
  otherwise: dead
  reason: Azure retired the Log Analytics agent, and offers its successor to a self-managed cluster only through Azure Arc.
  fix: Remove it. Once the cluster runs, connect it to Arc and add the extension Microsoft.AzureMonitor.Containers.
- paths: [addon.azure-arc-onboarding]
  accepts: ["off"]
  otherwise: dead
  reason: Arc's agents come from a chart whose address Azure gives out at onboarding, so nothing could pin or verify it.
  fix: Remove it, and run `az connectedk8s connect` once the cluster runs.
- paths: [addon.appgw-ingress]
  accepts: ["off"]
  otherwise: dead
  reason: It installed no controller. It made a gateway whose rules a controller then rewrites, and an identity for pod identity.
  fix: Remove it. Create the gateway yourself, and list the chart ingress-azure as an add-on of your own, with workload-identity.

- paths:
    [addon.cluster-autoscaler.config.max-autoprovisioned-node-group-count,
     addon.cluster-autoscaler.config.node-autoprovisioning-enabled, addon.cluster-autoscaler.config.max-empty-bulk-delete]
  otherwise: ignored
  reason: The autoscaler no longer has this flag.
- paths: [addon.workload-identity.config.probePort]
  otherwise: ignored
  reason: It was a setting of pod identity.
- paths: [addon.node-problem-detector.config.versionLabel]
  otherwise: ignored
  reason: The chart labels its own objects.
- paths: [addon.antrea.config.serviceCidr, addon.antrea.config.trafficEncapMode, addon.antrea.config.installCniCmd]
  otherwise: translated
  reason: It follows networkPlugin and serviceCidr.
- paths: [addon.kube-proxy.config.cluster-cidr, addon.kube-proxy.config.proxy-mode]
  otherwise: translated
  reason: It follows clusterSubnet and kubeProxyMode.
- paths: [addon.coredns.config.clusterIP]
  otherwise: translated
  reason: It follows dnsServiceIP.
- paths: [addon.coredns.config.domain]
  accepts: [cluster.local]
  otherwise: dead
  reason: The cluster's domain is cluster.local, which is in its certificates.

- paths:
    [component.kube-apiserver, component.kube-controller-manager, component.kube-scheduler,
     component.cloud-controller-manager, component.azure-kms-provider, component.cluster-init]
  otherwise: honoured
  reason: It is built in.
- paths: [component.kube-addon-manager]
  accepts: ["off"]
  otherwise: ignored
  reason: Helm installs the add-ons, and no manager runs.
