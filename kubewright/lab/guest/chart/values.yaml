# The defaults are the real chart's where they matter: left alone, the controller cannot be scheduled on a new cluster.
infra:
  clusterName: kubernetes
cloudControllerManager:
  imageRepository: ""
  imageTag: ""
  allocateNodeCidrs: "true"
  configureCloudRoutes: "true"
  clusterCIDR: 10.244.0.0/16
  replicas: 1
  updateStrategy: {}
  tolerations:
    - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
cloudNodeManager:
  imageRepository: ""
  imageTag: ""
  waitRoutes: "false"
