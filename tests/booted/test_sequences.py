"""Three masters that meet one mishap after another. The tests run in order, each from a whole cluster."""

import json

import pytest

from tests.support.cluster import assert_whole, marked_cluster, snapshots, start_pod, voting_members, write_marker
from tests.support.lab import eventually
from tests.support.models import NO_ADDONS, pool

pytestmark = [pytest.mark.booted, pytest.mark.long]

ETCD = (
    "curl --silent --cacert /etc/kubernetes/pki/etcd/ca.crt --cert /etc/kubernetes/pki/apiserver-etcd-client.crt "
    "--key /etc/kubernetes/pki/apiserver-etcd-client.key https://127.0.0.1:2379/v3"
)


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(
        {"P.agentPoolProfiles": [pool("general", 1)], "K.addons": NO_ADDONS, "K.bootstrapTimeoutSeconds": 150}
    )
    with marked_cluster(lab):
        yield lab


def test_a_stopped_agent_is_started_and_a_deleted_one_replaced_without_an_edit(lab):
    (agent,) = lab.agents()
    lab.run("fault", "stop", agent)
    assert "The VM is stopped" in lab.run("status", "--agents", "0", ok=False).text
    lab.rerun()
    assert lab.agents() == [agent]
    lab.run("fault", "delete-vm", agent)
    assert "has 0 of its 1 machines" in lab.run("status", ok=False).text
    lab.rerun()
    assert_whole(lab)
    lab.assert_settled()


def test_a_drain_names_a_pod_without_a_controller_and_a_pool_can_refuse_to_lose_it(lab):
    start_pod(lab, "bare", lab.agents()[0])
    assert (
        "keepUnmanagedPods: default/bare on" in lab.up({"A.generation": 1, "A.keepUnmanagedPods": True}, ok=False).text
    )
    lab.get("pod", "bare")
    assert "no controller brings back: default/bare" in lab.up({"A.keepUnmanagedPods": False}).text
    assert_whole(lab)


def test_a_full_etcd_is_named_and_a_larger_quota_mends_it(lab):
    """Each member gets a quota below its size, as if the data had grown to the real one."""
    for master in lab.masters():
        before = lab.shell(master, "pidof etcd.real")
        lab.shell(master, "systemctl stop kubewright-maintain.timer kubewright-maintain.service")
        lab.shell(
            master, "sed -i 's/quota-backend-bytes=.*/quota-backend-bytes=100000/' /etc/kubernetes/manifests/etcd.yaml"
        )
        eventually(
            lambda master=master, before=before: lab.shell(
                master, f"pid=$(pidof etcd.real) && [ $pid != {before.strip()} ]"
            )
        )

    def is_named():
        assert "etcd is full" in lab.run("status", ok=False).text

    eventually(is_named)
    lab.up({"K.etcdStorageLimitGB": 4})
    assert "NOSPACE" not in lab.shell(lab.masters()[0], f"""{ETCD}/maintenance/alarm --data '{{"action": "GET"}}'""")
    write_marker(lab, "after-the-alarm")
    assert_whole(lab)


def test_no_voter_is_taken_down_beside_a_learner_that_cannot_catch_up(lab):
    third = lab.masters()[2]
    lab.run("fault", "blocked-port", third, "2380")
    lab.shell(third, "mv /var/lib/etcddisk/data /var/lib/etcddisk/moved")
    lab.run("fault", "kill", third, "etcd")

    def is_a_learner():
        listed = json.loads(lab.shell(lab.masters()[0], f"{ETCD}/cluster/member/list --data '{{}}'"))
        assert [member for member in listed["members"] if member.get("isLearner")]

    eventually(is_a_learner, 240)
    since = len(lab.journal())
    said = lab.up({"M.distro": "debian-13", "K.bootstrapTimeoutSeconds": 30}, ok=False).text
    assert "is only a learner" in said and not [write for write in lab.writes(since) if "master-" in write]
    lab.run("fault", "lift")

    def votes():
        assert third in voting_members(lab, lab.masters()[0])

    eventually(votes, 300)
    lab.up({"M.distro": None, "K.bootstrapTimeoutSeconds": 150})
    assert_whole(lab)


def test_a_new_vm_that_failed_to_converge_is_mended_by_the_undo_while_a_webhook_is_down(lab):
    lab.run("fault", "missing-download", "kubeadm")
    report = lab.up({"M.distro": "debian-13"}, ok=False).text.partition("Diagnostics:")[2]
    assert "\n    Step:  Downloading kubeadm\n" in report and "\\n" not in report
    lab.run("fault", "lift")
    rules = [
        {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["nodes", "clusterrolebindings"]}
    ]
    webhook = {"name": "down.example.com", "rules": rules, "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    webhook["clientConfig"] = {"service": {"namespace": "default", "name": "absent"}}
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    lab.apply(kind | {"metadata": {"name": "down"}, "webhooks": [webhook]})
    said = lab.up({"M.distro": None}, ok=False).text
    assert "admit failed" in said and "down.example.com" in said
    assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    lab.shell(lab.masters()[0], "kubectl get --raw /readyz")
    lab.kubectl("delete", "validatingwebhookconfiguration", "down")
    lab.rerun()
    assert_whole(lab)


def test_a_restore_that_failed_at_its_end_cannot_be_undone_and_backups_go_on_after_it(lab):
    restore = {"restoreEpoch": 1, "restoreSnapshot": "latest", "intervalMinutes": 1}
    lab.up({"P.backupProfile": {"intervalMinutes": 1}})
    lab.run("fault", "failed-script", "/retire")
    lab.up({"P.backupProfile": restore | {"restoreSnapshot": snapshots(lab)[-1]}}, ok=False)
    lab.run("fault", "lift")
    kept = lab.changes["P.backupProfile"]
    assert "has begun" in lab.up({"P.backupProfile": None}, ok=False).text
    lab.up({"P.backupProfile": kept})
    assert_whole(lab)
    before = snapshots(lab)

    def has_a_new_one():
        assert snapshots(lab) != before

    eventually(has_a_new_one)
