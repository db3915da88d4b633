{{- with .Values.cloudControllerManager }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: cloud-controller-manager, namespace: kube-system, labels: {kubewright.io/stand-in: "true"}}
spec:
  replicas: {{ .replicas }}
  strategy: {{ toJson .updateStrategy }}
  selector: {matchLabels: {component: cloud-controller-manager}}
  template:
    metadata: {labels: {component: cloud-controller-manager}}
    spec:
      serviceAccountName: cloud-controller-manager
      hostNetwork: true
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: {{ toJson .tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {component: cloud-controller-manager}}
      containers:
        - name: cloud-controller-manager
          image: {{ .imageRepository }}/azure-cloud-controller-manager:{{ .imageTag }}
          command:
            - cloud-controller-manager
            - --cloud-config=/etc/kubernetes/azure.json
            - --allocate-node-cidrs={{ .allocateNodeCidrs }}
            - --configure-cloud-routes={{ .configureCloudRoutes }}
            - --cluster-cidr={{ .clusterCIDR }}
          volumeMounts: [{name: kubernetes, mountPath: /etc/kubernetes}, {name: ssl, mountPath: /etc/ssl}]
      volumes: [{name: kubernetes, hostPath: {path: /etc/kubernetes}}, {name: ssl, hostPath: {path: /etc/ssl}}]
{{- end }}
---
{{- with .Values.cloudNodeManager }}
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cloud-node-manager, namespace: kube-system, labels: {kubewright.io/stand-in: "true"}}
spec:
  selector: {matchLabels: {k8s-app: cloud-node-manager}}
  template:
    metadata: {labels: {k8s-app: cloud-node-manager}}
    spec:
      serviceAccountName: cloud-node-manager
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - name: cloud-node-manager
          image: {{ .imageRepository }}/azure-cloud-node-manager:{{ .imageTag }}
          command: [cloud-node-manager, --node-name=$(NODE_NAME), --wait-routes={{ .waitRoutes }}]
          env: [{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
{{- end }}
