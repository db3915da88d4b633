"""Changes to the example that between them give every add-on each of its shapes."""

from tests.support.models import pool

MANIFEST = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Note, plural: notes}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {text: {type: string}}}}
---
apiVersion: example.test/v1
kind: Note
metadata: {name: first}
text: '{{ .Release.Name }} $(date) `id` "é" \\n'
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sleeper}
spec:
  selector: {matchLabels: {app: sleeper}}
  template:
    metadata: {labels: {app: sleeper}}
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{name: main, image: busybox, command: [sleep, inf]}]
"""

EVERYTHING = {
    "P.agentPoolProfiles": [
        pool("general"),
        pool("gpu", 0, vmSize="Standard_NC4as_T4_v3", customNodeTaints=["sku=gpu:NoSchedule"]),
        pool("sgx", vmSize="Standard_DC2s_v3"),
        pool("win", osType="Windows"),
    ],
    "P.windowsProfile": {"adminUsername": "azureuser", "adminPassword": "An-example-9-password"},
    "K.networkPlugin": "azure",
    "P.proxyProfile": {"httpsProxy": "http://proxy.example.test:3128"},
    "K.cloudControllerManagerConfig": {"--v": "4", "--concurrent-service-syncs": "3"},
    "K.addons": [
        {
            "name": "cluster-autoscaler",
            "config": {"scan-interval": "1m"},
            "pools": [{"name": "gpu", "config": {"min-nodes": "0", "max-nodes": "3"}}],
        },
        {"name": "coredns", "config": {"min-replicas": "3", "nodes-per-replica": "10"}},
        {"name": "azuredisk-csi-driver", "containers": [{"name": "azuredisk-csi", "memoryRequests": "2Gi"}]},
        {"name": "blob-csi-driver"},
        {"name": "csi-driver-smb"},
        {"name": "csi-secrets-store", "config": {"enableSecretRotation": "true", "metricsPort": "8095"}},
        {"name": "gatekeeper", "config": {"auditInterval": "30", "constraintViolationsLimit": "100"}},
        {"name": "metrics-server", "values": "replicas: 2"},
        {"name": "node-problem-detector", "config": {"systemStatsMonitor": "/config/system-stats-monitor.json"}},
        {"name": "nvidia-device-plugin", "containers": [{"name": "nvidia-device-plugin", "cpuLimits": "50m"}]},
        {"name": "workload-identity"},
        {
            "name": "notes",
            "namespace": "notes",
            "data": MANIFEST,
            "containers": [{"name": "main", "cpuRequests": "5m"}],
        },
    ],
}

_CALICO = {
    "name": "calico",
    "config": {"logSeverityScreen": "warning", "usageReportingEnabled": "false"},
    "containers": [{"name": "calico-node", "cpuRequests": "100m"}, {"name": "calico-typha", "memoryLimits": "1Gi"}],
}
_FAMILIES = {
    "ipv4": {},
    "dual": {"P.featureFlags.enableIPv6DualStack": True},
    "ipv6": {"P.featureFlags.enableIPv6Only": True},
}
NETWORKS = {
    "azure-calico": {"K.networkPlugin": "azure", "K.networkPolicy": "calico", "K.addons": [_CALICO]},
    "azure-antrea": {"K.networkPlugin": "azure", "K.networkPolicy": "antrea"},
    "calico-nftables": {"K.networkPlugin": "calico", "K.kubeProxyMode": "nftables"},
    **{f"kubenet-calico-{name}": {"K.networkPolicy": "calico", **flags} for name, flags in _FAMILIES.items()},
    **{
        f"{plugin}-{name}": {"K.networkPlugin": plugin, **flags}
        for plugin in ("calico", "cilium", "antrea", "flannel")
        for name, flags in _FAMILIES.items()
    },
}
