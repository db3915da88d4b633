"""Every example's files, and each system's, before the validators of the tools that read them."""

import json
import subprocess

import pytest
import yaml

from kubewright.lab.seal import why_machines_cannot_boot
from kubewright.lab.supply.debian import ensure_debian
from kubewright.lab.supply.flatcar import ensure_flatcar
from kubewright.lab.supply.programs import ensure_kubernetes
from kubewright.render.listing import rendered_files
from tests.support.models import EXAMPLE, plan

pytestmark = pytest.mark.long

DISTROS = ("ubuntu-22.04", "debian-13", "azurelinux-3", "flatcar")
OPTIONS = {"K.kubeReservedCgroup": "reserved", "K.containerRuntimeConfig": {"dataDir": "/mnt/own"}}
MODELS = [json.loads(file.read_text()) for file in sorted(EXAMPLE.parent.glob("*.json"))]
MODELS += [OPTIONS | {"M.distro": name, "A.distro": name} for name in DISTROS]
# With no network, and a scratch layer over the image. systemd wants each unit's program to exist.
INSIDE = """
mount --types tmpfs scratch "$2" && mkdir "$2"/upper "$2"/work "$2"/root
mount --types overlay -o "lowerdir=$1,upperdir=$2/upper,workdir=$2/work" overlay "$2/root"
cp --recursive "$3" "$2/root/given" && mount --types proc proc "$2/root/proc"
for name in kubelet containerd; do install -D /dev/null "$2/root/opt/bin/$name"; done
exec chroot "$2/root" bash -euc "$4"
"""


@pytest.fixture(scope="module")
def texts(cannot_run):
    if obstacle := why_machines_cannot_boot():
        cannot_run(obstacle)
    return [rendered_files(plan(changes)) for changes in MODELS]


def named(texts, *endings):
    """Each different text once, in a folder of its own."""
    found = {text: path.rpartition("/")[2] for files in texts for path, text in files.items() if path.endswith(endings)}
    return {f"{index}/{name}": text for index, (text, name) in enumerate(found.items())}


def complaints(root, tmp_path, files, command):
    for name, text in files.items():
        (tmp_path / "given" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "given" / name).write_text(text)
    (tmp_path / "scratch").mkdir(exist_ok=True)
    script = f'for file in /given/*/*; do {command} || echo "refused $file" >&2; done >/dev/null'
    sealed = ["unshare", "--mount", "--net", "--pid", "--fork", "bash", "-ec", INSIDE, "inside"]
    result = subprocess.run(
        [*sealed, root, tmp_path / "scratch", tmp_path / "given", script], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return [line for line in result.stderr.splitlines() if "/given/" in line]


@pytest.mark.parametrize(
    ("endings", "image", "command", "wrong"),
    [
        (["custom-data.yaml"], "debian", 'cloud-init schema --config-file "$file"', "#cloud-config\nruncmd: 1\n"),
        (["custom-data.json"], "flatcar", 'ignition-validate "$file"', '{"ignition": {"version": "9"}}'),
        ([".service", ".timer"], "debian", 'systemd-analyze verify --recursive-errors=no "$file"', "[Unit]\nSlip=1\n"),
    ],
    ids=["cloud-config", "Ignition", "systemd"],
)
def test_a_tool_accepts_its_files_and_refuses_a_wrong_one(texts, tmp_path, endings, image, command, wrong):
    root, files = ensure_flatcar() if image == "flatcar" else ensure_debian().root, named(texts, *endings)
    said = complaints(root, tmp_path, files | {f"wrong/wrong{endings[0]}": wrong}, command)
    assert len(files) > 1 and said and [line for line in said if "/wrong/" not in line] == []


@pytest.mark.parametrize("version", ["1.33.4", "1.34.3"])
def test_kubeadm_accepts_its_files(texts, tmp_path, version):
    parts = ("init", "cluster", "kube-proxy")
    configs = {"---\n".join(files[f"masters/admit/kubeadm/{part}.json"] for part in parts) for files in texts}
    for text in configs:
        # Offline, an existing VNet has no addresses yet.
        (tmp_path / "config").write_text(text.replace("allocated-by-azure", "192.168.0.4"))
        command = [ensure_kubernetes(version) / "kubeadm", "config", "validate", "--config", tmp_path / "config"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.stdout.strip() == "ok", result.stderr
    assert len(configs) > 3


DHCPV6 = """
from cloudinit.sources.DataSourceAzure import generate_network_config_from_instance_network_metadata as generate

ipv4 = {"ipAddress": [{"privateIpAddress": "10.0.0.4"}]}
for addresses in ([], [{"privateIpAddress": "fd00::4"}]):
    nic = {"macAddress": "000D3A000001", "ipv4": ipv4, "ipv6": {"ipAddress": addresses}}
    config = generate({"interface": [nic]}, apply_network_config_for_secondary_ips=True)
    assert config["ethernets"]["eth0"]["dhcp6"] == bool(addresses)
"""


def test_cloud_init_turns_on_dhcpv6_for_a_nic_with_ipv6_and_our_custom_data_leaves_that_alone(texts, tmp_path):
    assert complaints(ensure_debian().root, tmp_path, {"0/dhcp.py": DHCPV6}, 'python3 "$file"') == []
    for text in named(texts, "custom-data.yaml").values():
        assert not {"network", "datasource"} & yaml.safe_load(text).keys()
