config:
  azure-native:location: westeurope
  kubewright:apiModelFile: apimodel.yaml
  kubewright:apiModel:
    properties:
      masterProfile:
        dnsPrefix: kubewright-dev
