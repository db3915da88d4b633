# shellcheck shell=bash
# Whether a master may restart.

# shellcheck disable=SC2034
REPAIR_ADVICE="Start or repair that master, or name it in masterProfile.repair so that it goes first."

# restart_verdict PLANNED: reads [{address, isLearner, isHealthy, restarts, isExcused}], and prints why a restart must
# wait, or nothing. A learner has no vote. A cluster that is meant to have one master, or has one voter, stops anyway.
restart_verdict() {
  jq --raw-output --argjson planned "$1" '
    map(select(.isLearner | not)) as $voters
    | ($voters | map(select(.isHealthy and (.restarts | not))) | length) as $left
    | ($voters | length / 2 | floor + 1) as $quorum
    | first(
      ($voters[] | select(.isHealthy or .restarts or .isExcused | not) | "The etcd member at \(.address) is not healthy."),
      (select($planned > 1 and ($voters | length) > 1 and any($voters[]; .restarts) and $left < $quorum)
        | "The restart would leave \($left) healthy of \($voters | length) voting etcd members, and a quorum is \($quorum)."
          + (map(select(.isLearner) | " The member at \(.address) is only a learner.") | add // ""))
    ) // ""'
}

# restart_is_safe ADDRESS [RESTARTING-ADDRESS...]: as the member at ADDRESS knows the cluster. A member that the
# document exempts, or that it no longer has, need not be healthy, but then has no vote to count on either.
restart_is_safe() {
  local addresses address healthy=() planned verdict serving=${KUBEWRIGHT_SERVING:-true}
  list_members "$1" || return
  addresses=$(jq --raw-output '.[].peerURLs[0] | capture("//(?<a>.*):").a' "$RUN/members") || return
  for address in $addresses; do
    if etcd_is_healthy "$address" >/dev/null 2>&1; then healthy+=("$address"); fi
  done
  planned=$(doc '.masters | length') || return
  # A cluster that is still being formed has no quorum to keep. Its masters go in order, so one that is down must not
  # hold up those before it.
  [[ $serving == true ]] || planned=1
  jq --exit-status --slurpfile node "$BUNDLE/node.json" --arg healthy "${healthy[*]}" --arg serving "$serving" '$node[0] as $node
    | select(length > 0) | map((.peerURLs[0] | capture("//(?<a>.*):").a) as $address | {
      $address, isLearner, isHealthy: ($address | IN($healthy | split(" ")[])), restarts: ($address | IN($ARGS.positional[])),
      isExcused: ($serving != "true" or ($address | IN($node.exempt[])) or ($address | IN($node.masters[].address) | not))
    })' "$RUN/members" --args "${@:2}" >"$RUN/voters" || return
  verdict=$(restart_verdict "$planned" <"$RUN/voters") || return
  [[ -z $verdict ]] || { echo "$verdict" && return 1; }
}

# Prints the address of the master that this update changes next, or nothing after the last. The order depends on the
# state of the masters, so the update says it in a parameter. A run that resumes by itself has only the document.
next_master() {
  case ${KUBEWRIGHT_NEXT:-} in
    '') doc .next ;;
    none) ;;
    *) doc ".masters[$KUBEWRIGHT_NEXT].address" ;;
  esac
}
