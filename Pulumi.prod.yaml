config:
  azure-native:location: swedencentral
  kubewright:apiModelFile: apimodel.yaml
  kubewright:apiModel:
    tags:
      environment: prod
    properties:
      masterProfile:
        dnsPrefix: kubewright-prod
        vmSize: Standard_D4s_v5
        availabilityZones: ["1", "2", "3"]
      agentPoolProfiles:
        - name: general
          count: 3
          vmSize: Standard_D4s_v5
          availabilityZones: ["1", "2", "3"]
      backupProfile:
        redundancy: GZRS
      guardProfile:
        deletionProtection: true
