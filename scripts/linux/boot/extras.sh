#!/bin/bash
# Usage: extras.sh PACKAGE-MANAGER PACKAGES UNITS. Runs after a node has joined, and again until it succeeds, so that
# a broken package source never keeps a node out.
set -euo pipefail

manager=$1
read -ra packages <<<"$2"
read -ra units <<<"$3"
realm=${ROOT:-}/etc/kubewright/realm.json

is_installed() {
  if [[ $manager == apt-get ]]; then
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
  else
    rpm --query --quiet "$1"
  fi
}

missing=()
for package in "${packages[@]}"; do
  is_installed "$package" || missing+=("$package")
done
if ((${#missing[@]} > 0)) && [[ $manager == apt-get ]]; then
  # Another source may be broken while ours is not.
  apt-get update --quiet || true
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "${missing[@]}"
elif ((${#missing[@]} > 0)); then
  "$manager" install -y "${missing[@]}"
fi

systemctl start "${units[@]}"
if [[ ${units[*]} == *auditd* ]]; then augenrules --load; fi

if [[ -e $realm ]]; then
  domain=$(jq --raw-output .domain "$realm")
  if [[ -z $(realm list --name-only) ]]; then
    jq --raw-output .password "$realm" | realm join --user "$(jq --raw-output .user "$realm")" "$domain"
  fi
  rm "$realm"
fi
