"""Three masters that lose disks, VMs, certificates and data, and then grow and shrink. The tests run in order."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from kubewright.lab.folder import LabFolder
from kubewright.lab.session import Lab
from tests.support.cluster import (
    assert_intact,
    has_ended_former_etcd,
    marked_cluster,
    snapshots,
    start_kubelet_without_api,
    start_pod,
    voting_members,
    write_marker,
)
from tests.support.lab import eventually
from tests.support.models import NO_ADDONS, pool

pytestmark = [pytest.mark.booted, pytest.mark.long]

PKI = "/etc/kubernetes/pki"


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    settings = {"P.backupProfile": {"intervalMinutes": 1, "keep": 2}, "K.bootstrapTimeoutSeconds": 240}
    lab = new_booted_lab(settings | {"P.agentPoolProfiles": [pool("general", 1)], "K.addons": NO_ADDONS})
    with marked_cluster(lab):
        yield lab


def assert_whole(lab, count=3):
    members = assert_intact(lab)
    assert len(members) == count
    return members


@pytest.mark.parametrize("fault", ["hang", "kill"])
def test_programs_that_die_or_hang_come_back(lab, fault):
    victims = dict(zip(lab.masters() + lab.agents(), ("etcd", "kube-apiserver", "kubelet", "containerd"), strict=True))

    def process_ids():
        return [lab.shell(node, f"pidof {name}.real || pidof {name}") for node, name in victims.items()]

    before = process_ids()
    for node, name in victims.items():
        lab.run("fault", fault, node, name)

    def all_are_new():
        assert all(old != new for old, new in zip(before, process_ids(), strict=True))

    eventually(all_are_new, 300)
    lab.run("fault", "lift")
    for master in lab.masters():
        eventually(partial(lab.shell, master, "kubectl get --raw /readyz"))
    assert_whole(lab)


def test_the_cluster_comes_back_after_a_reboot_of_every_machine_at_once(lab):
    before = assert_whole(lab)
    lab.run("fault", "reboot")
    eventually(lambda: start_pod(lab, "after-the-reboot", lab.agents()[0]))
    assert assert_whole(lab) == before
    eventually(lambda: lab.run("status"))


def test_a_master_with_a_wiped_disk_rejoins_by_itself(lab):
    before, last = assert_whole(lab), lab.masters()[2]
    lab.run("fault", "wipe-disk", last)
    lab.rerun("--refresh")

    def has_rejoined():
        assert voting_members(lab, last).get(last) not in (None, before[last])

    eventually(has_rejoined)
    assert_whole(lab)


def test_two_deleted_vms_come_back_together_and_one_of_them_without_its_data(lab):
    before, (first, second, _) = assert_whole(lab), lab.masters()
    lab.run("fault", "stop", second)
    lab.run("fault", "wipe-disk", first)
    for name in (first, second):
        lab.run("fault", "delete-vm", name)
    lab.rerun("--refresh")
    after = assert_whole(lab)
    assert [name for name in before if after[name] != before[name]] == [first]
    lab.assert_settled()


def test_certificates_are_replaced_after_they_have_expired(lab):
    state = json.loads(lab.run("pulumi", "stack", "export", "--show-secrets").stdout)["deployment"]["resources"]
    (key,) = (
        item["outputs"]["privateKeyPem"] for item in state if item["urn"].endswith("PrivateKey::cluster-pki-etcd-ca")
    )
    signer = serialization.load_pem_private_key(json.loads(key["plaintext"]).encode(), None)
    for master in lab.masters():
        for name in ("etcd/server", "etcd/peer", "apiserver-etcd-client"):
            lab.shell(
                master, f"cat >{PKI}/{name}.crt", stdin=expired(lab.shell(master, f"cat {PKI}/{name}.crt"), signer)
            )
    for master in lab.masters():
        lab.run("fault", "kill", master, "etcd")
    lab.run("kubectl", "--request-timeout=5s", "get", "nodes", ok=False)
    before = lab.outputs()["certificateExpiry"]
    lab.up({"P.rotationProfile.certificateGeneration": 1})
    assert_whole(lab)
    assert {name for name, end in lab.outputs()["certificateExpiry"].items() if end == before[name]} == {
        "ca",
        "etcd/ca",
        "front-proxy-ca",
    }
    lab.assert_settled()


def expired(pem, signer):
    old, now = x509.load_pem_x509_certificate(pem.encode()), datetime.now(UTC)
    validity = now - timedelta(days=2), now - timedelta(days=1)
    builder = x509.CertificateBuilder(old.issuer, old.subject, old.public_key(), 1, *validity, list(old.extensions))
    return builder.sign(signer, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def test_snapshots_are_taken_on_schedule_and_old_ones_go(lab):
    seen = set(snapshots(lab))

    def has_a_new_one():
        assert len(snapshots(lab)) == 2 and set(snapshots(lab)) != seen

    eventually(has_a_new_one)


def test_a_snapshot_that_is_not_there_stops_nothing_and_one_that_is_replaces_the_data(lab):
    wanted = {"intervalMinutes": 0, "restoreEpoch": 1, "restoreSnapshot": "20200101T000000Z-scheduled.db.gz"}
    lab.assert_fails_every_time({"P.backupProfile": wanted}, "There is no such snapshot")
    for master in lab.masters():
        lab.shell(master, "systemctl stop kubewright-maintain.timer kubewright-maintain.service")
    write_marker(lab, "after-the-snapshot")
    start_kubelet_without_api(lab, last := lab.masters()[-1])
    lab.up({"P.backupProfile": wanted | {"restoreSnapshot": snapshots(lab)[-1]}})
    assert_whole(lab)
    assert has_ended_former_etcd(lab, last)
    assert "NotFound" in lab.run("kubectl", "get", "configmap", "after-the-snapshot", ok=False).text
    lab.assert_settled()


def test_a_snapshot_is_restored_after_every_master_and_disk_is_lost(lab):
    for master in lab.masters():
        lab.run("fault", "delete-vm", master)
    for disk in lab.resources("Microsoft.Compute/disks"):
        Lab(LabFolder(lab.folder)).call("delete", disk["id"])
    lab.write_model({"P.backupProfile": {"restoreEpoch": 2, "restoreSnapshot": "latest"}})
    lab.rerun("--refresh")
    assert_whole(lab)


def test_masters_go_from_three_to_five_to_three_to_one(lab):
    for count in (5, 3, 1):
        lab.up({"M.count": count, "P.backupProfile": {"restoreEpoch": 2}})
        assert_whole(lab, count)
        assert len(lab.resources("Microsoft.Compute/disks")) == count
    lab.assert_settled()


def test_an_etcd_disk_grows_under_a_running_etcd(lab):
    (master,) = lab.masters()
    started = lab.shell(master, "pidof etcd.real")
    lab.up({"K.etcdDiskSizeGB": 300})
    assert int(lab.shell(master, "blockdev --getsize64 /dev/disk/azure/*/lun0")) == 300 * 2**30
    if "sys_resource" in lab.shell(master, "setpriv --dump | grep bounding"):
        assert int(lab.shell(master, "df --block-size 1G --output=size /var/lib/etcddisk | tail -n 1")) > 290
    else:  # Some hosts withhold the capability that growing a mounted file system takes.
        assert "new_desc_blocks = 38" in lab.shell(master, "journalctl --unit kubewright-etcd-disk")
    assert lab.shell(master, "pidof etcd.real") == started
    assert_whole(lab, 1)


def test_a_resize_keeps_what_kubernetes_made_and_a_node_that_it_adds_joins(lab):
    (old,) = lab.agents()
    lab.run("fault", "kubernetes-writes")
    (added,) = set(lab.agents()) - {old}
    eventually(lambda: lab.kubectl("get", "--raw", f"/api/v1/nodes/{added}/proxy/healthz"))
    lab.up({"M.vmSize": "Standard_D4s_v5", "A.count": 2})
    assert_whole(lab, 1)
    (master,) = lab.resources("Compute/virtualMachines")
    assert master["properties"]["hardwareProfile"] == {"vmSize": "Standard_D4s_v5"}
    assert len(master["properties"]["storageProfile"]["dataDisks"]) == 2 and lab.agents() == sorted([old, added])


def test_an_edit_that_would_destroy_the_cluster_is_refused_and_a_destroy_finishes(lab):
    since = len(lab.journal())
    lab.assert_fails_every_time({"M.dnsPrefix": "another"}, "clusterGeneration")
    assert lab.journal(since) == [] and len(lab.resources("loadBalancers")) == 4
    lab.run("pulumi", "destroy", "--yes", "--skip-preview")
    assert lab.resources() == []
