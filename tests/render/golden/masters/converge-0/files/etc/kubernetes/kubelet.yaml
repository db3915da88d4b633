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
 "clusterDNS": [
  "10.0.0.10"
 ],
 "clusterDomain": "cluster.local",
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
 "serverTLSBootstrap": true,
 "tlsCipherSuites": [
  "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
  "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
  "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
  "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
  "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
  "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"
 ],
 "cgroupDriver": "systemd",
 "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
 "staticPodPath": "/etc/kubernetes/manifests",
 "volumePluginDir": "/var/lib/kubelet/volumeplugins"
}
