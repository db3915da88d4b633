# The shape of prod, on smaller machines.
config:
  azure-native:location: swedencentral
  kubewright:apiModelFile: apimodel.yaml
  kubewright:apiModel:
    tags:
      environment: staging
    properties:
      masterProfile:
        dnsPrefix: kubewright-staging
        availabilityZones: ["1", "2", "3"]
      agentPoolProfiles:
        - name: general
          count: 3
          availabilityZones: ["1", "2", "3"]
