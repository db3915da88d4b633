"""Runs a scenario of the masters' timer beside real etcd members, one for each master, which log to etcd.log."""

from kubewright.lab.seal import why_machines_cannot_boot
from kubewright.lab.supply.debian import ensure_debian
from tests.scripts.real_services import make_certificate, run_sealed
from tests.support.models import ROOT

QUOTA = 32 << 20
CLUSTER = r"""
source "$MAINTAIN"
pki=$ROOT/etc/kubernetes/pki
mkdir -p "$pki/etcd" "$ETCD_DISK"
cp tls.crt "$pki/etcd/ca.crt"
cp tls.crt "$pki/apiserver-etcd-client.crt" && cp tls.key "$pki/apiserver-etcd-client.key"
# What is not about etcd itself.
for name in stop_static_pod read_instance_metadata write_kubeadm_config ensure_etcd_manifest static_pod_is_up \
  trust_extra_certificates back_up; do
  eval "$name() { :; }"
done

# A compaction's batches shrink with the quota, since etcd counts the pages that one frees only after the next.
start() {
  local url=https://127.0.0.1$1
  "$ETCD" --name "m$1" --data-dir "data$1" --unsafe-no-fsync --initial-cluster "$MEMBERS" \
    --quota-backend-bytes "$(doc .etcdQuotaBytes)" --experimental-compaction-batch-limit 16 \
    --listen-peer-urls "$url:2380" --initial-advertise-peer-urls "$url:2380" \
    --listen-client-urls "$url:2379" --advertise-client-urls "$url:2379" \
    --{,peer-}cert-file=tls.crt --{,peer-}key-file=tls.key --{,peer-}trusted-ca-file=tls.crt >>etcd.log 2>&1 &
  pids[$1]=$!
}

stop() {
  for slot; do kill "${pids[slot]}"; done
  for slot; do wait "${pids[slot]}" || true; done
  wait_for "a leader" "" etcd_is_healthy 127.0.0.10
}

for slot in $(doc '.masters | keys[]'); do start "$slot"; done
set_deadline 60
wait_for "all members" "" members_are_healthy 127.0.0.10
"""


def run_beside_etcd(folder, cannot_run, scenario, *, count, own_slot):
    if obstacle := why_machines_cannot_boot():
        cannot_run(obstacle)
    masters = [{"name": f"m{slot}", "address": f"127.0.0.1{slot}"} for slot in range(count)]
    make_certificate(folder, ["127.0.0.1", *(master["address"] for master in masters)])
    own = masters[own_slot] | {"slot": own_slot}
    return run_sealed(
        folder,
        {"masters": masters, "self": own, "epoch": 0, "exempt": [], "etcdQuotaBytes": QUOTA},
        CLUSTER + scenario,
        ETCD=ensure_debian().parts / "usr/bin/etcd",
        MAINTAIN=ROOT / "scripts/linux/actions/services/maintain.sh",
        MEMBERS=",".join(f"{master['name']}=https://{master['address']}:2380" for master in masters),
    )
