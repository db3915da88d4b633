# The fate of every aks-engine field, and of every old value, that the schema does not hold.
#
# paths       O: orchestratorProfile  K: its kubernetesConfig  M: masterProfile  A: a pool  R: both  P: properties
#             E: customCloudProfile.environment. A fate covers everything below its path.
#             addon.NAME is an item of K.addons, whose value is on, off, or configured if it has settings.
# accepts     Values that say what kubewright builds anyway.
# translates  Values that get their successor, with a warning.
# successor   What a translated value becomes, where that is not the default.
# otherwise   What any other value gets:
#               translated, ignored  a warning, since the cluster is still what was asked for
#               dead                 an error, for good
#               unsupported          an error, until the feature is built
# kept        Why `migrate` leaves an ignored field in the model.
# values      For a field of the schema: the only values that `otherwise` is about.

- paths: [id, name, plan, type, P.provisioningState]
  otherwise: ignored
  reason: It belonged to the retired Container Service API and builds nothing.
- paths: [O.orchestratorType]
  accepts: [Kubernetes]
  otherwise: dead
  reason: Only Kubernetes is built.
- paths: [M.oauthEnabled, A.dnsPrefix, A.ports, A.role]
  otherwise: ignored
  reason: It belonged to other orchestrators.
- paths: [R.fqdn, A.vmssName, K.userAssignedClientID]
  otherwise: ignored
  reason: aks-engine wrote it back into the model. kubewright derives its own.
- paths: [P.telemetryProfile, P.featureFlags.enableTelemetry]
  otherwise: ignored
  reason: kubewright sends no telemetry.
- paths: [P.featureFlags.enableCSERunInBackground]
  accepts: [false]
  otherwise: ignored
  reason: An update always waits until every node is usable.

- paths: [K.containerRuntime]
  accepts: [containerd]
  translates: [docker]
  otherwise: dead
  reason: Nodes run containerd, since Kubernetes dropped Docker in 1.24.
- paths: [K.dockerBridgeSubnet, K.dockerEngineVersion, K.mobyVersion, K.linuxMobyURL, K.microsoftAptRepositoryURL]
  otherwise: ignored
  reason: No Docker daemon is installed.
- paths: [K.containerdVersion, K.linuxContainerdURL, K.linuxRuncURL]
  otherwise: translated
  reason: It named a Debian package. Nodes get the upstream release that suits their Kubernetes.
  fix: Remove it, and choose a build with kubernetesConfig.downloads.
- paths: [K.etcdVersion]
  otherwise: translated
  reason: etcd has the version that kubeadm pairs with this Kubernetes.
- paths: [M.cosmosEtcd]
  accepts: [false]
  otherwise: translated
  reason: Cosmos DB's etcd API is gone, so etcd runs on the masters.
- paths: [K.kubernetesImageBase]
  translates: [mcr.microsoft.com/, mcr.microsoft.com, k8s.gcr.io/, k8s.gcr.io, k8s-gcrio.azureedge.net/]
  otherwise: honoured
  reason: That registry does not hold today's images under kubeadm's names, so they come from registry.k8s.io.
- paths: [K.kubernetesImageBaseType]
  otherwise: ignored
  reason: Images have one layout, kubeadm's.
- paths: [K.customHyperkubeImage]
  otherwise: dead
  reason: Hyperkube has not been built since 1.19.
  fix: Remove it. kubernetesImageBase names a repository of your own images.
- paths: [K.customKubeBinaryURL]
  otherwise: dead
  reason: Each binary is downloaded and verified by itself.
  fix: Remove it, and set kubernetesConfig.downloads.kubelet, .kubeadm and .kubectl.
- paths: [K.enableRbac, K.enableSecureKubelet, K.enableAggregatedAPIs, K.useCloudControllerManager,
          K.enableDataEncryptionAtRest]
  accepts: [true]
  otherwise: translated
  reason: It is always on.
- paths: [K.useInstanceMetadata]
  accepts: [true]
  otherwise: translated
  reason: Agents hold no cloud rights, so they always describe themselves from instance metadata.
- paths: [K.podSecurityPolicyConfig]
  otherwise: ignored
  reason: PodSecurityPolicy was removed in 1.25.
- paths: [K.cloudProviderBackoffMode]
  otherwise: ignored
  reason: The cloud controller has one way to back off.
- paths: [K.loadBalancerSku]
  accepts: [Standard]
  translates: [Basic]
  otherwise: dead
  reason: Load balancers are Standard, since Azure retired Basic in 2025.
- paths: [K.privateCluster.enableHostsConfigAgent]
  otherwise: ignored
  reason: It served hosted AKS clusters.
- paths: [M.HTTPSourceAddressPrefix]
  accepts: ["*"]
  otherwise: dead
  reason: It looks like an allow-list, but aks-engine never applied it.
  fix: Move the range to kubernetesConfig.apiServerAuthorizedRanges.
- paths: [M.singlePlacementGroup]
  otherwise: ignored
  reason: Masters are single VMs, which have no placement group.
- paths: [A.singlePlacementGroup]
  accepts: [false]
  otherwise: translated
  reason: A pool may span placement groups, so that it can grow past 100 nodes.
- paths: [A.vmssOverProvisioningEnabled]
  accepts: [false]
  otherwise: translated
  reason: Spare VMs would join the cluster and vanish, so overprovisioning is off.
- paths: [M.storageProfile]
  accepts: [ManagedDisks]
  translates: [StorageAccount]
  otherwise: dead
  reason: Masters have managed disks, since Azure retired unmanaged ones.
- paths: [A.storageProfile]
  translates: [StorageAccount]
  otherwise: honoured
  reason: Agents get managed disks, since Azure retired unmanaged ones.
- paths: [A.scaleSetPriority]
  translates: [Low]
  successor: Spot
  otherwise: honoured
  reason: Spot replaced low priority.
- paths: [R.distro]
  translates:
    [ubuntu, ubuntu-18.04, ubuntu-18.04-gen2, ubuntu-20.04, ubuntu-20.04-gen2, aks, aks-1804, aks-docker-engine,
     aks-ubuntu-16.04, aks-ubuntu-18.04, aks-ubuntu-20.04, acc-16.04]
  values: [flatcar, coreos]
  otherwise: unsupported
  reason: Machines run Ubuntu 24.04, or 22.04 on request.
- paths: [P.linuxProfile.scriptroot]
  otherwise: ignored
  reason: The node scripts travel with the deployment.

- paths: [K.networkPlugin]
  values: [azure, cilium, antrea, flannel]
  otherwise: unsupported
  reason: Pods are networked with kubenet.
  fix: Set it to kubenet.
- paths: [K.networkPolicy]
  accepts: [none]
  otherwise: unsupported
  reason: Nothing would enforce network policy.
- paths: [K.networkMode, K.azureCNIVersion, K.azureCNIURLLinux, P.linuxProfile.eth0MTU]
  otherwise: unsupported
  reason: It is a setting of Azure CNI.
- paths: [R.ipAddressCount]
  accepts: [0, 1]
  otherwise: unsupported
  reason: Further addresses on a NIC serve Azure CNI.
- paths: [K.kubeProxyMode]
  values: [ipvs]
  otherwise: unsupported
  reason: kube-proxy uses iptables or nftables.
- paths: [P.featureFlags.enableIPv6DualStack, P.featureFlags.enableIPv6Only]
  accepts: [false]
  otherwise: unsupported
  reason: Clusters are IPv4 only.
- paths: [K.privateCluster.jumpboxProfile]
  otherwise: unsupported
  reason: A private cluster is reached from its VNet, or from one peered with it.
- paths: [P.featureFlags.blockOutboundInternet]
  accepts: [false]
  otherwise: unsupported
  reason: Nodes have outbound access.
- paths: [P.linuxProfile.customSearchDomain, P.linuxProfile.customNodesDNS]
  otherwise: unsupported
  reason: Nodes use Azure's DNS.
- paths: [K.enableMultipleStandardLoadBalancers, A.loadBalancerBackendAddressPoolIDs, A.enableVMSSNodePublicIP]
  accepts: [false]
  otherwise: unsupported
  reason: Nodes are reached through the cloud controller's one load balancer.
- paths: [R.proximityPlacementGroupID, A.platformFaultDomainCount, A.platformUpdateDomainCount]
  otherwise: unsupported
  reason: Azure chooses where in a zone or region machines go.
- paths: [A.scaleSetEvictionPolicy]
  accepts: [Delete]
  otherwise: unsupported
  reason: An evicted Spot VM is deleted.
- paths: [A.diskEncryptionSetID]
  otherwise: unsupported
  reason: Disks are encrypted with Azure's keys.
- paths: [R.imageReference]
  otherwise: unsupported
  reason: Machines boot a marketplace image.
- paths: [R.preProvisionExtension, R.extensions, P.extensionProfiles, M.customFiles]
  otherwise: unsupported
  reason: Machines get no scripts or files of yours.
- paths: [A.osType]
  accepts: [Linux]
  otherwise: unsupported
  reason: Pools run Linux.
- paths:
    [P.windowsProfile, P.featureFlags.enableWinDSR, A.acceleratedNetworkingEnabledWindows, K.azureCNIURLWindows,
     K.customWindowsPackageURL, K.windowsNodeBinariesURL, K.windowsContainerdURL, K.windowsSdnPluginURL]
  otherwise: ignored
  reason: It concerns Windows pools only.
  kept: A Windows pool would need it.
- paths: [R.auditDEnabled, K.kubeReservedCgroup, K.containerRuntimeConfig, P.linuxProfile.secrets]
  accepts: [false]
  otherwise: unsupported
  reason: Machines keep the image's settings here.
- paths: [P.linuxProfile.enableUnattendedUpgrades]
  accepts: [true]
  otherwise: unsupported
  reason: Machines keep Ubuntu's own patching, which is on.
- paths: [P.linuxProfile.runUnattendedUpgradesOnBootstrap]
  accepts: [false]
  otherwise: translated
  reason: Joining never waits for a package manager. Ubuntu's own timer patches the machine afterwards.
- paths:
    [K.customKubeAPIServerImage, K.customKubeControllerManagerImage, K.customKubeProxyImage,
     K.customKubeSchedulerImage, K.customCcmImage, K.components, K.cloudControllerManagerConfig]
  otherwise: unsupported
  reason: Components run as kubeadm and their charts define them.
- paths: [K.useManagedIdentity]
  accepts: [true]
  otherwise: unsupported
  reason: Masters use a managed identity that kubewright creates.
- paths: [K.privateAzureRegistryServer]
  otherwise: unsupported
  reason: Agents have no identity with which to pull.
- paths: [P.servicePrincipalProfile]
  otherwise: ignored
  reason: Masters use a managed identity, as in aks-engine unless useManagedIdentity is false.
  kept: It may be the only copy of a secret.
- paths: [P.aadProfile]
  otherwise: unsupported
  reason: Users sign in with certificates.
- paths: [P.certificateProfile]
  otherwise: unsupported
  reason: kubewright issues every certificate itself.
- paths: [K.etcdEncryptionKey, K.enableEncryptionWithExternalKms, K.keyVaultSku]
  accepts: [false]
  otherwise: unsupported
  reason: Secrets are encrypted with a key that kubewright makes.
- paths: [K.enablePodSecurityPolicy]
  accepts: [false]
  otherwise: unsupported
  reason: PodSecurityPolicy was removed in 1.25, and Pod Security Admission is left to namespace labels.
- paths:
    [P.customCloudProfile.portalURL, P.customCloudProfile.identitySystem, P.customCloudProfile.authenticationMethod,
     P.customCloudProfile.dependenciesLocation, P.customCloudProfile.azureEnvironmentSpecConfig]
  otherwise: unsupported
  reason: It is a setting of Azure Stack Hub.
- paths: [P.customCloudProfile.customCloudSourcesList]
  otherwise: ignored
  reason: Machines install no packages.
- paths:
    [E.managementPortalURL, E.publishSettingsURL, E.serviceManagementEndpoint, E.activeDirectoryEndpoint,
     E.galleryEndpoint, E.keyVaultEndpoint, E.graphEndpoint, E.serviceBusEndpoint, E.batchManagementEndpoint,
     E.sqlDatabaseDNSSuffix, E.trafficManagerDNSSuffix, E.keyVaultDNSSuffix, E.serviceBusEndpointSuffix,
     E.serviceManagementVMDNSSuffix, E.containerRegistryDNSSuffix, E.cosmosDBDNSSuffix, E.apiManagementHostNameSuffix,
     E.synapseEndpointSuffix, E.resourceIdentifiers.graph, E.resourceIdentifiers.keyVault,
     E.resourceIdentifiers.datalake, E.resourceIdentifiers.batch, E.resourceIdentifiers.operationalInsights,
     E.resourceIdentifiers.synapse, E.resourceIdentifiers.serviceBus]
  otherwise: ignored
  reason: Nothing in the cluster calls that service.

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
