{{- range $name := list "cloud-controller-manager" "cloud-node-manager" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $name }}, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "lab:{{ $name }}"}
rules:
  - {apiGroups: [""], resources: [nodes, nodes/status], verbs: [get, list, patch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "lab:{{ $name }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "lab:{{ $name }}"}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: kube-system}]
{{- end }}
