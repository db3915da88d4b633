# What `aks-engine generate` writes into a model where its owner has said nothing. A list has the values of several
# releases, and "*" stands for any value: that one is worked out from other fields.

kubernetesConfig:
  {mcrKubernetesImageBase: mcr.microsoft.com/, networkMode: transparent, useInstanceMetadata: true, enableRbac: true,
   enableSecureKubelet: true, enableAggregatedAPIs: true, gchighthreshold: 85, gclowthreshold: 80, etcdDiskSizeGB: 256,
   etcdStorageLimitGB: 2, serviceCidr: 10.0.0.0/16, dnsServiceIP: 10.0.0.10, clusterSubnet: [10.240.0.0/12, 10.244.0.0/16],
   useManagedIdentity: true, cloudProviderBackoff: true, cloudProviderBackoffRetries: 6, cloudProviderBackoffDuration: 5,
   cloudProviderRateLimit: true, cloudProviderRateLimitQPS: "*", cloudProviderRateLimitQPSWrite: "*",
   cloudProviderRateLimitBucket: "*", cloudProviderRateLimitBucketWrite: "*", cloudProviderDisableOutboundSNAT: false,
   loadBalancerSku: Standard, excludeMasterFromStandardLB: true, maximumLoadBalancerRuleCount: 250, kubeProxyMode: iptables,
   outboundRuleIdleTimeoutInMinutes: 30, privateCluster: {enabled: false}, etcdEncryptionKey: "*"}

machines:
  {osType: Linux, storageProfile: ManagedDisks, cosmosEtcd: false, osDiskCachingType: ReadWrite, dataDiskCachingType: ReadOnly,
   platformUpdateDomainCount: 3, acceleratedNetworkingEnabled: false, acceleratedNetworkingEnabledWindows: false,
   vmssOverProvisioningEnabled: false, auditDEnabled: false, singlePlacementGroup: false, enableVMSSNodePublicIP: false,
   spotMaxPrice: -1, scaleSetEvictionPolicy: Delete}

sysctldConfig:
  {kernel.dmesg_restrict: 0, net.core.message_burst: 80, net.core.message_cost: 40, net.core.somaxconn: 16384,
   net.ipv4.neigh.default.gc_thresh1: 4096, net.ipv4.neigh.default.gc_thresh2: 8192, net.ipv4.neigh.default.gc_thresh3: 16384,
   net.ipv4.tcp_max_syn_backlog: 16384, net.ipv4.tcp_retries2: 8, net.ipv4.ip_forward: 1}

linuxProfile: {enableUnattendedUpgrades: true, eth0MTU: 1500}

flags:
  kubeletConfig:
    {address: 0.0.0.0, anonymous-auth: false, authentication-token-webhook: true, authorization-mode: Webhook,
     cgroups-per-qos: true, cluster-domain: cluster.local, enforce-node-allocatable: pods, event-qps: 0,
     eviction-hard: "memory.available<750Mi,nodefs.available<10%,nodefs.inodesFree<5%", healthz-port: 10248,
     image-gc-high-threshold: "*", image-gc-low-threshold: "*", node-status-update-frequency: 10s, pod-max-pids: -1,
     protect-kernel-defaults: true, read-only-port: 0, resolv-conf: /run/systemd/resolve/resolv.conf,
     streaming-connection-idle-timeout: [4h, 5m], v: 2, volume-plugin-dir: /etc/kubernetes/volumeplugins,
     runtime-request-timeout: 15m,
     tls-cipher-suites: "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,\
       TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305,\
       TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_RSA_WITH_AES_256_GCM_SHA384,TLS_RSA_WITH_AES_128_GCM_SHA256"}
  controllerManagerConfig:
    {controllers: "*,bootstrapsigner,tokencleaner", leader-elect: true, node-monitor-grace-period: 40s, profiling: false,
     terminated-pod-gc-threshold: 5000, use-service-account-credentials: true, v: 2}
  cloudControllerManagerConfig:
    {allocate-node-cidrs: "*", cloud-config: "*", cloud-provider: "*", cluster-cidr: "*", cluster-name: "*",
     configure-cloud-routes: "*", controllers: "*", kubeconfig: "*", leader-elect: true, route-reconciliation-period: 10s, v: 2}
  apiServerConfig:
    {allow-privileged: true, audit-log-maxage: 30, audit-log-maxbackup: 10, audit-log-maxsize: 100,
     audit-log-path: /var/log/kubeaudit/audit.log, authorization-mode: "Node,RBAC", profiling: false,
     requestheader-extra-headers-prefix: X-Remote-Extra-, requestheader-group-headers: X-Remote-Group,
     requestheader-username-headers: X-Remote-User, service-account-lookup: true, storage-backend: etcd3, v: 2,
     enable-admission-plugins: "NamespaceLifecycle,LimitRanger,ServiceAccount,DefaultStorageClass,DefaultTolerationSeconds,\
       ValidatingAdmissionWebhook,ResourceQuota,ExtendedResourceToleration",
     tls-cipher-suites: "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305,\
       TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,\
       TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA,TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA,\
       TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA,TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA"}
  schedulerConfig: {leader-elect: true, profiling: false, v: 2}

gates: [ExecProbeTimeout=true, RotateKubeletServerCertificate=true]

# Add-ons that kubewright installs unasked, or because of the pod network.
addonsThatAreOn:
  [azure-cloud-provider, audit-policy, coredns, kube-proxy, metrics-server, azuredisk-csi-driver, azurefile-csi-driver,
   azure-storage-classes, calico, cilium, antrea, flannel]

# By add-on, each set of cpuRequests, memoryRequests, cpuLimits and memoryLimits that one of its containers gets.
resources:
  cluster-autoscaler: [100m 300Mi 100m 300Mi]
  node-problem-detector: [20m 20Mi 200m 100Mi]
  nvidia-device-plugin: [50m 100Mi 50m 100Mi]
  csi-secrets-store: [10m 20Mi 200m 200Mi, 50m 100Mi 200m 200Mi, 50m 100Mi 50m 100Mi]
  azuredisk-csi-driver: [10m 20Mi 2 2Gi]
  azurefile-csi-driver: [10m 20Mi 2 2Gi]
  blob-csi-driver: [50m 100Mi 50m 100Mi]
  csi-driver-smb: [50m 100Mi 50m 100Mi]
  gatekeeper: [100m 256Mi 1000m 512Mi]
  antrea: [200m, 100m]

addonConfig:
  calico: {logSeverityScreen: info, usageReportingEnabled: true}
  coredns: {cores-per-replica: 512, domain: cluster.local, min-replicas: 1, nodes-per-replica: 32}
  kube-proxy: {featureGates: "{}"}
  csi-secrets-store: {enableSecretRotation: false, metricsPort: 8095, rotationPollInterval: 2m}
  node-problem-detector:
    customPluginMonitor: /config/kernel-monitor-counter.json,/config/systemd-monitor-counter.json
    systemLogMonitor: /config/kernel-monitor.json,/config/docker-monitor.json,/config/systemd-monitor.json
    systemStatsMonitor: /config/system-stats-monitor.json
  cluster-autoscaler:
    {balance-similar-node-groups: false, expander: random, expendable-pods-priority-cutoff: -10,
     ignore-daemonsets-utilization: false, ignore-mirror-pods-utilization: false, max-failing-time: 15m0s,
     max-graceful-termination-sec: 600, max-inactivity: 10m0s, max-node-provision-time: 15m0s, max-nodes-total: 0,
     max-total-unready-percentage: 45, memory-total: "0:6400000", min-replica-count: 0, new-pod-scale-up-delay: 0s,
     ok-total-unready-count: 3, scale-down-candidates-pool-min-count: 50, scale-down-candidates-pool-ratio: 0.1,
     scale-down-delay-after-add: 10m0s, scale-down-delay-after-delete: 1m, scale-down-delay-after-failure: 3m0s,
     scale-down-enabled: true, scale-down-non-empty-candidates-count: 30, scale-down-unneeded-time: 10m0s,
     scale-down-unready-time: 20m0s, scale-down-utilization-threshold: 0.5, scan-interval: 1m,
     skip-nodes-with-local-storage: false, skip-nodes-with-system-pods: true, stderrthreshold: 2,
     unremovable-node-recheck-timeout: 5m0s, v: 3, write-status-configmap: true}
