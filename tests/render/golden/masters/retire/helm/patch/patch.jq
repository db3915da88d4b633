# From a release's objects, a kustomization with one patch for each workload. render/addons/patches.py describes $patch.
# kustomize does the merging. It would add a container that a workload lacks, so each patch names only those it has.

def amount:
  tostring | capture("^(?<number>[0-9.]+)(?<unit>.*)$")
  | (.number | tonumber) * ({m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, Ki: 1024, Mi: pow(2; 20), Gi: pow(2; 30), Ti: pow(2; 40)}[.unit] // 1);

# A request may not pass its limit, so the chart's number gives way to the one that was asked for.
def with_resources($given):
  (. // {}) * $given
  | reduce ("cpu", "memory") as $kind (.;
      .requests[$kind] as $request | .limits[$kind] as $limit
      | if $request == null or $limit == null or ($request | amount) <= ($limit | amount) then .
        elif $given.requests[$kind] then .limits[$kind] = $request
        else .requests[$kind] = $limit end);

# Arguments have no key to merge by, so the patch has the whole list.
def with_arguments($given): ($given | map(split("=")[0])) as $flags
  | (. // [] | map(select(split("=")[0] | IN($flags[]) | not))) + $given;

def with_prefix: . as $image | first($patch[0].imagePrefixes // {} | to_entries[]
  | select(.key as $old | $image | startswith($old)) | .value + $image[(.key | length):]) // $image;

def volume_name: "host" + (ascii_downcase | gsub("[^a-z0-9]+"; "-"));

def container_patch($rules; $linux): . as $own
  | reduce ($rules[] | select(.name == $own.name)) as $rule ({name} + (if .image then {image: .image | with_prefix} else {} end);
      if $rule.image and ($linux or $rule.anySystem or $rule.windowsOnly) then .image = $rule.image else . end
      | if $rule.resources then .resources = (.resources // $own.resources | with_resources($rule.resources)) else . end
      | if $rule.args then .args = (.args // $own.args | with_arguments($rule.args)) else . end
      | if $rule.env then .env += ($rule.env | map({valueFrom: null} + .)) else . end
      | if $rule.hostPaths and $linux
        then .volumeMounts += ($rule.hostPaths | map({name: volume_name, mountPath: ., readOnly: true})) else . end);

def pod_patch($kind):
  (.spec.nodeSelector["kubernetes.io/os"] != "windows") as $linux
  | [$patch[0].containers[]? as $rule | select((($linux and $rule.windowsOnly) | not) and ($rule.kind // $kind) == $kind)
    | select(any(.spec.containers[], .spec.initContainers[]?; .name == $rule.name)) | $rule] as $rules
  | ([$rules[].hostPaths[]? | select($linux)] | unique | map({name: volume_name, hostPath: {path: .}})) as $volumes
  | {spec: (.spec | {containers, initContainers} | map_values(values | map(container_patch($rules; $linux))) + {$volumes}
    | map_values(select(length > 0)))};

def workload_patch: .kind as $kind
  | {apiVersion, kind, metadata: (.metadata | {name, namespace} | map_values(values))} * (
    if $kind == "Pod" then pod_patch($kind)
    elif $kind == "CronJob" then {spec: {jobTemplate: {spec: {template: .spec.jobTemplate.spec.template | pod_patch($kind)}}}}
    elif $kind == "Job" then {spec: {template: .spec.template | pod_patch($kind)}}
    else {spec: {template: .spec.template | pod_patch($kind)}} * ($patch[0].workloads[.metadata.name] // {})
      | if $patch[0].labels then (.metadata.labels, .spec.template.metadata.labels) += $patch[0].labels else . end
    end);

def is_workload: (.apiVersion | IN("v1", "apps/v1", "batch/v1"))
  and (.kind | IN("Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob", "Pod"));

map(select(is_workload)) as $workloads | {
  untouched: map(select(is_workload | not)),
  $workloads,
  kustomization: {resources: ["workloads.yaml"], patches: ($workloads | map({patch: workload_patch | tojson}))}
}
