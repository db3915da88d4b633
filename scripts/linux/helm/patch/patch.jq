# Changes one object in the ways that charts have no common value for. render/patches.py describes $patch.

def amount:
  tostring | capture("^(?<number>[0-9.]+)(?<unit>.*)$")
  | (.number | tonumber) * ({m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, Ki: 1024, Mi: pow(2; 20), Gi: pow(2; 30), Ti: pow(2; 40)}[.unit] // 1);

# A request may not pass its limit, so the chart's number gives way to the one that was asked for.
def with_resources($given):
  .resources = (.resources // {}) * $given
  | reduce ("cpu", "memory") as $kind (.;
      .resources.requests[$kind] as $request | .resources.limits[$kind] as $limit
      | if $request == null or $limit == null or ($request | amount) <= ($limit | amount) then .
        elif $given.requests[$kind] then .resources.limits[$kind] = $request
        else .resources.requests[$kind] = $limit end);

def replacing($items; key): ($items | map(key)) as $keys | (. // [] | map(select(key | IN($keys[]) | not))) + $items;

def volume_name: "host" + (ascii_downcase | gsub("[^a-z0-9]+"; "-"));

def with_rule($rule; $linux):
  if $rule.image and ($linux or $rule.anySystem or $rule.windowsOnly) then .image = $rule.image else . end
  | if $rule.resources then with_resources($rule.resources) else . end
  | if $rule.env then .env |= replacing($rule.env; .name) else . end
  | if $rule.args then .args |= replacing($rule.args; split("=")[0]) else . end
  | if $rule.hostPaths and $linux
    then .volumeMounts |= replacing($rule.hostPaths | map({name: volume_name, mountPath: ., readOnly: true}); .mountPath)
    else . end;

def with_prefix: . as $image | first($patch[0].imagePrefixes // {} | to_entries[]
  | select(.key as $old | $image | startswith($old)) | .value + $image[(.key | length):]) // $image;

def patched_pod($kind):
  (.spec.nodeSelector["kubernetes.io/os"] != "windows") as $linux
  | [$patch[0].containers[]? as $rule | select((($linux and $rule.windowsOnly) | not) and ($rule.kind // $kind) == $kind)
    | select(any(.spec.containers[], .spec.initContainers[]?; .name == $rule.name)) | $rule] as $rules
  | (.spec.containers[], .spec.initContainers[]?) |= (
      .name as $name
      | if .image then .image |= with_prefix else . end
      | reduce ($rules[] | select(.name == $name)) as $rule (.; with_rule($rule; $linux)))
  | ([$rules[].hostPaths[]?] | unique | map({name: volume_name, hostPath: {path: .}})) as $volumes
  | if $linux and $volumes != [] then .spec.volumes |= replacing($volumes; .name) else . end;

.kind as $kind
| if .kind | IN("Deployment", "DaemonSet", "StatefulSet") then
  .spec.template |= patched_pod($kind)
  | . * ($patch[0].workloads[.metadata.name] // {})
  | if $patch[0].labels then (.metadata.labels, .spec.template.metadata.labels) += $patch[0].labels else . end
elif .kind == "Job" then .spec.template |= patched_pod($kind)
elif .kind == "CronJob" then .spec.jobTemplate.spec.template |= patched_pod($kind)
elif .kind == "Pod" then patched_pod($kind)
else . end
