"""`kubewright lab fault`: break something on purpose."""

from typing import Annotated

import typer

from kubewright.lab.faults import Faults

from .current_lab import existing_lab

app = typer.Typer(help="Break something on purpose.", no_args_is_help=True)

Node = Annotated[str, typer.Argument(help="The Kubernetes node's name.")]
PathPart = Annotated[str, typer.Argument(help="Any part of a file's or an image's path, such as kubelet.")]


@app.command()
def stop(node: Node) -> None:
    """Cut a machine's power."""
    existing_lab().call("set-power", node, False)


@app.command()
def start(node: Node) -> None:
    """Start a stopped machine."""
    existing_lab().call("set-power", node, True)


@app.command()
def delete_vm(node: Node) -> None:
    """Delete a machine behind Pulumi's back."""
    existing_lab().call("delete-machine", node)


@app.command()
def wipe_disk(node: Node) -> None:
    """Blank a master's etcd disk, and restart the master."""
    existing_lab().call("wipe-disks", node)


@app.command()
def evict(node: Node) -> None:
    """Evict a Spot VM, by its pool's policy."""
    existing_lab().call("evict", node)


@app.command()
def kubernetes_writes() -> None:
    """Add what Kubernetes would: load balancers, a security rule, a route, volumes, and a node in each scale set."""
    existing_lab().call("act-as-kubernetes")


@app.command()
def missing_download(name: PathPart) -> None:
    """Make the mirror answer 404, until lifted."""
    Faults(existing_lab().folder).add("missing-download", name)


@app.command()
def corrupt_download(name: PathPart) -> None:
    """Make the mirror serve a file that fails its checksum, until lifted."""
    Faults(existing_lab().folder).add("corrupt-download", name)


@app.command()
def denied_blobs() -> None:
    """Make blob storage answer 403, until lifted."""
    Faults(existing_lab().folder).add("denied-blobs")


@app.command()
def failed_script(name: Annotated[str, typer.Argument(help="Any part of VM/SCRIPT, such as -1/converge.")]) -> None:
    """Make a Run Command or an extension fail without running, until lifted. This works without machines too."""
    Faults(existing_lab().folder).add("failed-script", name)


@app.command()
def slow_azure(seconds: Annotated[float, typer.Argument(min=0, max=600)]) -> None:
    """Make each create and update take this long, until lifted. This works without machines too."""
    Faults(existing_lab().folder).add("slow-azure", str(seconds))


@app.command()
def lift() -> None:
    """Lift every lasting fault."""
    Faults(existing_lab().folder).lift_all()
