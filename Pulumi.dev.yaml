config:
  azure-native:location: swedencentral
  kubewright:apiModelFile: apimodel.yaml
  kubewright:apiModel:
    properties:
      masterProfile:
        dnsPrefix: kubewright-dev
