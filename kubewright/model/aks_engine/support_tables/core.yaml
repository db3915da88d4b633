# The support for every aks-engine field, and of every old value, that the schema does not hold.
#
# paths       O: orchestratorProfile  K: its kubernetesConfig  M: masterProfile  A: a pool  R: both  P: properties
#             E: customCloudProfile.environment. An entry covers everything below its path.
#             addon.NAME is an item of K.addons, whose value is on, off, or configured if it has settings.
# accepts     Values that say what kubewright builds anyway.
# translates  Values that get their successor, with a warning.
# successor   What a translated value becomes, where that is not the default.
# renames     Old values that each have a successor of their own.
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
  renames: {coreos: flatcar}
  otherwise: honoured
  reason: That system's support has ended. Ubuntu 24.04 stands for an old Ubuntu, and Flatcar for CoreOS.
- paths: [P.linuxProfile.scriptroot]
  otherwise: ignored
  reason: The node scripts travel with the deployment.

- paths: [K.networkPolicy]
  renames: {azure: calico}
  otherwise: honoured
  reason: Azure Network Policy Manager is being retired, and Calico enforces the same policies.
- paths: [K.networkMode]
  accepts: [transparent]
  translates: [bridge]
  otherwise: dead
  reason: Azure CNI runs in transparent mode.
- paths: [K.azureCNIVersion]
  otherwise: translated
  reason: aks-engine overwrote it. Machines take Azure CNI from its image, since its archives have no checksums.
  fix: Remove it, and choose a release with azureCNIImageTag.
- paths: [K.azureCNIURLLinux]
  otherwise: dead
  reason: Machines take Azure CNI from its image, since its archives have no checksums.
  fix: Remove it. azureCNIImageTag chooses a release, and mcrKubernetesImageBase a registry.
- paths: [K.privateCluster.jumpboxProfile.storageProfile]
  accepts: [ManagedDisks]
  translates: [StorageAccount]
  otherwise: dead
  reason: The jumpbox has a managed disk, since Azure retired unmanaged ones.
- paths: ["R.preProvisionExtension.template", "R.extensions[].template"]
  otherwise: dead
  reason: A Pulumi program deploys no nested ARM template.
  fix: Remove it, and give the item of extensionProfiles a script or content.
- paths: ["P.extensionProfiles[].parametersKeyvaultSecretRef"]
  otherwise: dead
  reason: Only a template deployment resolves this reference.
  fix: Remove it, and set extensionParameters with `pulumi config set --secret --path`.
- paths: [P.customCloudProfile.identitySystem]
  accepts: [azure_ad]
  otherwise: dead
  reason: Masters sign in with a managed identity, which needs Entra ID.
- paths: [P.customCloudProfile.authenticationMethod]
  accepts: [client_secret]
  otherwise: dead
  reason: A service principal signs in with a secret.
- paths: [P.customCloudProfile.dependenciesLocation, P.customCloudProfile.azureEnvironmentSpecConfig]
  otherwise: translated
  reason: It chose among aks-engine's own download sites and images. Machines use the publishers'.
  fix: Remove it. mirrorProfile and imageReference name your own.
- paths: [P.linuxProfile.runUnattendedUpgradesOnBootstrap]
  accepts: [false]
  otherwise: translated
  reason: Joining never waits for a package manager. Ubuntu's own timer patches the machine afterwards.
- paths: [P.customCloudProfile.customCloudSourcesList]
  otherwise: ignored
  reason: Joining needs no package, and the few that are installed afterwards come from the image's own sources.
- paths:
    [E.managementPortalURL, E.publishSettingsURL, E.serviceManagementEndpoint,
     E.galleryEndpoint, E.keyVaultEndpoint, E.graphEndpoint, E.serviceBusEndpoint, E.batchManagementEndpoint,
     E.sqlDatabaseDNSSuffix, E.trafficManagerDNSSuffix, E.serviceBusEndpointSuffix,
     E.serviceManagementVMDNSSuffix, E.containerRegistryDNSSuffix, E.cosmosDBDNSSuffix, E.apiManagementHostNameSuffix,
     E.synapseEndpointSuffix, E.resourceIdentifiers.graph,
     E.resourceIdentifiers.datalake, E.resourceIdentifiers.batch, E.resourceIdentifiers.operationalInsights,
     E.resourceIdentifiers.synapse, E.resourceIdentifiers.serviceBus]
  otherwise: ignored
  reason: Nothing in the cluster calls that service.

