"""What a lab could leave behind on, or change in, its host."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

_KERNEL_SETTINGS = (
    "/proc/sys/vm/overcommit_memory",
    "/proc/sys/vm/panic_on_oom",
    "/proc/sys/kernel/panic",
    "/proc/sys/kernel/panic_on_oops",
    "/proc/sys/kernel/hostname",
    "/proc/sys/net/ipv4/ip_forward",
    "/proc/sys/net/netfilter/nf_conntrack_max",
    "/sys/module/nf_conntrack/parameters/hashsize",
)


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def host_settings():
    """A running lab must not change these."""
    return {
        "links": [line.split()[1] for line in _output("ip", "-oneline", "link").splitlines()],
        "routes": _output("ip", "-4", "route", "show", "table", "all"),
        "firewall": _output("nft", "--stateless", "list", "ruleset"),
        "named namespaces": _output("ip", "netns"),
        "mounts": Path("/proc/self/mountinfo").read_text(),
        "resolver": Path("/etc/resolv.conf").read_text(),
        "kernel": {name: Path(name).read_text() for name in _KERNEL_SETTINGS if Path(name).exists()},
    }


def host_leftovers():
    """A running lab adds to these, and a destroyed one must not."""
    namespaces = set()
    for link in Path("/proc").glob("[0-9]*/ns/*"):
        with suppress(OSError):
            namespaces.add(str(link.readlink()))
    cgroups = {folder for folder, _, _ in os.walk("/sys/fs/cgroup") if "kubewright" in folder}
    loops = set(_output("losetup", "--list", "--noheadings", "--output", "NAME").split())
    return {"namespaces of processes": namespaces, "cgroups": cgroups, "loop devices": loops}


def processes_naming(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if text.encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found
