# The fates of settings for identity and encryption. core.yaml explains the format.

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
- paths: [K.podSecurityPolicyConfig]
  otherwise: ignored
  reason: PodSecurityPolicy was removed in 1.25.
- paths: [P.linuxProfile.secrets]
  otherwise: unsupported
  reason: Machines get no certificates from Key Vault.
