#!/bin/bash
# Usage: extras.sh PACKAGE-MANAGER PACKAGES UNITS. Runs after a node has joined, and again until it succeeds, so that
# a broken package source never keeps a node out. Commas part PACKAGES by job, and no job's failure stops another.
set -euo pipefail

manager=$1
IFS=, read -ra jobs <<<"$2"
read -ra units <<<"$3"
realm=${ROOT:-}/etc/kubewright/realm.json
status=0

is_installed() {
  if [[ $manager == apt-get ]]; then
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
  else
    rpm --query --quiet "$1"
  fi
}

install_missing() {
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if [[ $manager == apt-get ]]; then
    # Another source may be broken while ours is not.
    [[ -n ${is_updated:-} ]] || apt-get update --quiet || true
    is_updated=true
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "${missing[@]}"
  else
    "$manager" install -y "${missing[@]}"
  fi
}

for job in "${jobs[@]}"; do
  read -ra packages <<<"$job"
  install_missing "${packages[@]}" || status=1
done

for unit in "${units[@]}"; do
  systemctl start "$unit" || status=1
done
if [[ ${units[*]} == *auditd* ]]; then augenrules --load || status=1; fi

if [[ -e $realm ]]; then
  domain=$(jq --raw-output .domain "$realm")
  joined=$(realm list --name-only)
  if [[ -z $joined ]]; then
    jq --raw-output .password "$realm" | realm join --user "$(jq --raw-output .user "$realm")" "$domain"
  fi
  rm "$realm"
fi
exit "$status"
