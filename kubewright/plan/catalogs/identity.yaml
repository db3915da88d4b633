images:
  # From the plugin's installation guide, github.com/Azure/kubernetes-kms.
  kmsPlugin: oss/v2/azure/kms/keyvault:v0.11.0

entra:
  # The issuer of version 1 tokens, by azure-native's name for the cloud.
  firstIssuers:
    public: https://sts.windows.net
    usgovernment: https://sts.windows.net
    china: https://sts.chinacloudapi.cn
  # In China, tokens of version 2 name another host than the one that Resource Manager's clients sign in at.
  secondIssuers:
    china: https://login.partner.microsoftonline.cn
  registryAudience: https://containerregistry.azure.net
