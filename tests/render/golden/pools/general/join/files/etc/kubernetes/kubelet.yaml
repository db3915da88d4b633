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
 "registerWithTaints": [],
 "rotateCertificates": true,
 "serverTLSBootstrap": true,
 "staticPodPath": "/etc/kubernetes/manifests",
 "tlsCipherSuites": [
  "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
  "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
  "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
  "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
  "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
  "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"
 ],
 "volumePluginDir": "/var/lib/kubelet/volumeplugins"
}
