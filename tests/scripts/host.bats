load helpers

setup() {
  setup_node
  for name in systemctl augenrules tdnf; do stub "$name" :; done
  stub dpkg-query '[[ $4 == present ]] && echo installed'
}

@test "only missing packages are installed, even if another source is broken" {
  stub apt-get '[[ $1 != update ]]'
  bash "$LINUX/boot/extras.sh" apt-get "present absent" "rpc-statd.service auditd.service"
  [[ $(calls_to 'apt-get install .*recommends absent$') == 1 && $(calls_to 'start rpc-statd') == 1 && $(calls_to augenrules) == 1 ]]
}

@test "a system without a package manager only starts its services" {
  bash "$LINUX/boot/extras.sh" "" "" rpc-statd.service
  [[ $(<"$CALLS") == "systemctl start rpc-statd.service" ]]
}

@test "a domain is joined with the password on standard input, which is then forgotten" {
  stub rpm :
  stub realm '[[ $1 == list ]] || cat >"$RUN/password"'
  jq --null-input '{domain: "a.test", user: "me", password: "$(x) \"y"}' | write_file /etc/kubewright/realm.json 600
  bash "$LINUX/boot/extras.sh" tdnf realmd rpc-statd.service
  [[ $(<"$RUN/password") == '$(x) "y' && $(calls_to 'realm join --user me a.test$') == 1 && ! -e $ROOT/etc/kubewright/realm.json ]]
}

@test "chrony is given the host's clock once, and only where there is one" {
  echo "pool a.test" | write_file /etc/chrony.conf 644
  follow_host_clock
  [[ $(calls_to chronyd) == 0 ]]
  write_file /dev/ptp_hyperv 644 </dev/null
  follow_host_clock
  follow_host_clock
  [[ $(grep --count '^refclock PHC' "$ROOT/etc/chrony.conf") == 1 && $(calls_to chronyd) == 1 ]]
}

@test "Azure Stack Hub's list of addresses has the first as the primary" {
  echo '{"network": {"interface": [{"macAddress": "0A", "ipv4": {"subnet": [{"address": "10.1.0.0", "prefix": "24"}],
    "ipAddress": [{"privateIpAddress": "10.1.0.4"}, {"privateIpAddress": "10.1.0.5"}]}}]}}' >"$RUN/instance"
  [[ $(list_nic_addresses | jq --compact-output '.Interfaces[0].IPSubnets[0] | [.Prefix, .IPAddresses[].IsPrimary]') == '["10.1.0.0/24",true,false]' ]]
}

@test "a job whose packages cannot be had fails the service, and holds up no other job" {
  stub apt-get '[[ $* != *broken* ]]'
  run bash "$LINUX/boot/extras.sh" apt-get "broken also,nfs" rpc-statd.service
  [[ $status == 1 && $(calls_to 'recommends nfs$') == 1 && $(calls_to 'start rpc-statd') == 1 && $(calls_to update) == 1 ]]
}
