{
 "apiVersion": "kubelet.config.k8s.io/v1beta1",
 "kind": "KubeletConfiguration",
 "authentication": {
  "anonymous": {
   "enabled": false
  },
  "webhook": {
   "enabled": true
  },
  "x509": {
   "clientCAFile": "/etc/kubernetes/pki/ca.crt"
  }
 },
 "authorization": {
  "mode": "Webhook"
 },
 "cgroupDriver": "systemd",
 "clusterDNS": [
  "10.0.0.10"
 ],
 "clusterDomain": "cluster.local",
 "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
 "imageGCHighThresholdPercent": 85,
 "imageGCLowThresholdPercent": 80,
 "maxPods": 110,
 "readOnlyPort": 0,
 "registerWithTaints": [
  {
   "key": "node-role.kubernetes.io/control-plane",
   "value": "",
   "effect": "NoSchedule"
  }
 ],
 "rotateCertificates": true,
 "staticPodPath": "/etc/kubernetes/manifests",
 "volumePluginDir": "/var/lib/kubelet/volumeplugins"
}
