{{- /* Stands for the chart of its name, and reads that chart's values, with its defaults. It enforces no policy. */}}
{{- $values := .Values | toJson | fromJson }}
{{- $namespace := .Release.Namespace }}
{{- $mode := "tunnel" }}
{{- $pool := "" }}
{{- $mtu := 1450 }}
{{- $tunnel := "" }}
{{- if eq .Chart.Name "tigera-operator" }}
  {{- $namespace = "calico-system" }}
  {{- $mtu = dig "installation" "calicoNetwork" "mtu" 1450 $values }}
  {{- $first := dig "installation" "calicoNetwork" "ipPools" list $values | first | default dict }}
  {{- $ipam := dig "installation" "cni" "ipam" "type" "Calico" $values }}
  {{- $tunnel = dig "encapsulation" "IPIP" $first | lower }}
  {{- if eq $ipam "AzureVNET" }}{{ $mode = "idle" }}
  {{- else if eq $tunnel "none" }}{{ $mode = "routed" }}{{ end }}
  {{- if eq $ipam "Calico" }}{{ $pool = dig "cidr" "192.168.0.0/16" $first }}{{ end }}
{{- else if eq .Chart.Name "cilium" }}
  {{- $mtu = sub (dig "MTU" 1500 $values) 50 }}
  {{- $tunnel = dig "tunnelProtocol" "vxlan" $values }}
  {{- if eq (dig "routingMode" "tunnel" $values) "native" }}{{ $mode = "routed" }}{{ end }}
  {{- if ne (dig "ipam" "mode" "cluster-pool" $values) "kubernetes" }}{{ $pool = "10.0.0.0/8" }}{{ end }}
{{- else if eq .Chart.Name "antrea" }}
  {{- $mtu = dig "defaultMTU" 1450 $values }}
  {{- $tunnel = dig "tunnelType" "geneve" $values }}
  {{- $mode = dig (dig "trafficEncapMode" "encap" $values) "routed" (dict "encap" "tunnel" "networkPolicyOnly" "idle") }}
{{- else }}
  {{- $mtu = sub (dig "flannel" "mtu" 1500 $values) 50 }}
  {{- $tunnel = dig "flannel" "backend" "vxlan" $values }}
{{- end }}
{{- if and (eq $mode "tunnel") (not (has $tunnel (list "vxlan" "geneve"))) }}
  {{- fail (printf "The lab carries VXLAN and Geneve, and not %s. Azure drops IP-in-IP and GRE." $tunnel) }}
{{- end }}
{{- if ne $namespace .Release.Namespace }}
apiVersion: v1
kind: Namespace
metadata: {name: {{ $namespace }}}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: lab-network, namespace: {{ $namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "lab:{{ .Chart.Name }}"}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "lab:{{ .Chart.Name }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "lab:{{ .Chart.Name }}"}
subjects: [{kind: ServiceAccount, name: lab-network, namespace: {{ $namespace }}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: lab-network, namespace: {{ $namespace }}, labels: {kubewright.io/stand-in: "true"}}
spec:
  selector: {matchLabels: {k8s-app: lab-network}}
  template:
    metadata: {labels: {k8s-app: lab-network}}
    spec:
      serviceAccountName: lab-network
      hostNetwork: true
      terminationGracePeriodSeconds: 1
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      containers:
        - name: network
          image: docker.io/library/busybox:stand-in
          securityContext: {privileged: true}
          command:
            - sh
            - -c
            - |
              echo "This is the kubewright lab's stand-in for {{ .Chart.Name }}."
              while :; do
                export TOKEN=`cat /var/run/secrets/kubernetes.io/serviceaccount/token`
                if [ $MODE = idle ] || chroot /host /bin/bash -c "`echo $SCRIPT | base64 -d`"; then sleep 4; else sleep 1; fi
              done
          env:
            - {name: SCRIPT, value: {{ .Files.Get "connect.sh" | b64enc }}}
            - {name: MODE, value: {{ $mode }}}
            - {name: POOL, value: {{ quote $pool }}}
            - {name: MTU, value: {{ int $mtu | quote }}}
            - {name: NAMESPACE, value: {{ $namespace }}}
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          volumeMounts: [{name: host, mountPath: /host}]
      volumes: [{name: host, hostPath: {path: /}}]
