# Which node reboots for its updates, and what happens to it next. All that is known of a reboot is on its node.
include "limits";

# An update waits for a reboot, so neither stage of one may last longer than this.
def stage_seconds: 600;

# For a list of nodes: what repair and reboots need to know of each.
def node_summaries:
  def condition($type): first(.status.conditions[]? | select(.type == $type)) // {};
  .items | map((.status.nodeInfo.bootID // "") as $boot | {
    name: .metadata.name,
    set: (.metadata.labels["kubewright.io/set"] // ""),
    created: (.metadata.creationTimestamp | fromdate),
    ready: condition("Ready").status,
    isCordoned: (.spec.unschedulable // false),
    isLeaving: (.metadata.labels["kubewright.io/retiring"] != null or any(.spec.taints[]?; .key == "ToBeDeletedByClusterAutoscaler")),
    # A report from before the last boot says nothing.
    needsReboot: (condition("RebootRequired") | .status == "True" and (.message // "" | contains($boot))),
    $boot,
    reboot: (.metadata.annotations["kubewright.io/reboot"] // "{}" | try (fromjson | objects // {}) catch {})
  });

def hour_of_week: gmtime | ((.[6] + 6) % 7) * 24 + .[3];

# The first node that may reboot: agents before masters, and none that would take its pool past its limit.
def next_node:
  .now as $now | .nodes as $nodes
  | def first_due: first(.[] | select(.needsReboot and .ready == "True" and (.isCordoned or .isLeaving | not)
    and (.reboot.notBefore // 0) <= $now));
  first(
    (.settings.pools[] | . as $pool | $nodes | map(select(.set == $pool.set)) | ([length, $pool.count] | max) as $size
      | select($size - (map(select(.ready == "True" and (.isLeaving | not))) | length) < ($pool + {count: $size} | disruptions))
      | first_due),
    (.masters as $masters | $nodes | map(select(.name | IN($masters[])))
      | select((map(select(.ready == "True")) | length) == ($masters | length)) | first_due));

# Takes {now, settings, masters, nodes}. Gives {action, node, why}, or nothing. No reboot begins until the last is over.
def next_reboot_step:
  .now as $now | (.settings.rebootHours as $hours | $now | hour_of_week | IN($hours[])) as $is_open
  | (first(.nodes[] | select(.reboot.stage)) // null) as $node
  | if $node == null then select($is_open) | {action: "begin", node: next_node}
    else $node | (.boot != .reboot.boot) as $has_booted | ($now - .reboot.since > stage_seconds) as $is_late | {$node} +
      if $has_booted and .ready == "True" then {action: "finish"}
      elif .reboot.stage == "overdue" then select(.ready == "True") | {action: "postpone", why: "It did not restart."}
      elif .reboot.stage == "restarting" then {action: (if $is_late then "give up" else "wait" end)}
      elif $is_open | not then {action: "postpone", why: "The window has closed."}
      elif $is_late then {action: "postpone", why: "Its pods could not be evicted, another master is not healthy, or the cloud controller has not updated the load balancers."}
      else {action: "drain"} end
    end;
