# The support for settings for identity and encryption. core.yaml explains the format.

- paths: [P.certificateProfile.clientCertificate, P.certificateProfile.clientPrivateKey]
  otherwise: translated
  reason: It made every kubelet a cluster administrator. Each now gets a certificate of its own from the CA.
- paths:
    [P.certificateProfile.etcdServerCertificate, P.certificateProfile.etcdServerPrivateKey,
     P.certificateProfile.etcdClientCertificate, P.certificateProfile.etcdClientPrivateKey,
     P.certificateProfile.etcdPeerCertificates, P.certificateProfile.etcdPeerPrivateKeys]
  otherwise: translated
  reason: etcd's certificates come from a CA of its own. If it trusted the cluster's, any kubelet could write to it.
- paths: [K.podSecurityPolicyConfig]
  otherwise: ignored
  reason: PodSecurityPolicy was removed in 1.25.
  fix: Remove it, and set podSecurityLevel.
- paths: ["P.linuxProfile.secrets[].vaultCertificates[].certificateStore"]
  otherwise: ignored
  reason: Only Windows has certificate stores.
