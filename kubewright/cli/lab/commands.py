"""`kubewright lab`: rehearse a stack on a local Azure."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubewright.lab.errors import LabError
from kubewright.lab.progress import say

from ..subnets import Subnets, parse_subnets
from . import applications, faults, real_tier
from .current import INSPECTION, current_lab, existing_lab
from .real_tier import From, Programs, Real
from .releases import check_bootable, stock_charts, stock_machines
from .vault_secret import secret

if TYPE_CHECKING:
    from kubewright.lab.real.sources import Sources
    from kubewright.lab.session import Lab
    from kubewright.plan.types import Plan

    from .stack import Rehearsal

app = typer.Typer(
    help="Rehearse a stack on a local Azure. Its state is in $KUBEWRIGHT_LAB, or .lab.", no_args_is_help=True
)
app.add_typer(faults.app, name="fault")
app.add_typer(applications.app)
app.command()(secret)

Model = Annotated[Path | None, typer.Option(metavar="FILE", help="A JSON or YAML API model.")]
Stack = Annotated[
    str | None, typer.Option(metavar="NAME", help="A stack of this project. The last choice, or dev, if unset.")
]
NoBoot = Annotated[bool, typer.Option("--no-boot", help="Resources only: no machines, and no need for root.")]
Charts = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Unpacked charts: the cloud provider's, your own, and with --real others."),
]
Skus = Annotated[Path | None, typer.Option(metavar="FILE", help="Offer the sizes of this output of `az vm list-skus`.")]
Words = Annotated[list[str], typer.Argument(metavar="ARGS...")]
_PASS_THROUGH = {"ignore_unknown_options": True, "allow_interspersed_args": False, "help_option_names": []}

_NEXT_STEPS = """
Next, try:
  kubewright lab kubectl get pods --all-namespaces
  kubewright lab kubectl run hello --image busybox --restart Never --rm --attach -- echo hello
  kubewright lab exec NODE journalctl --unit kubelet
  kubewright lab up       after an edit of the model
  kubewright lab destroy"""


@app.command()
def setup(
    real: Real = False,
    model: Model = None,
    stack: Stack = None,
    subnets: Subnets = None,
    programs: Programs = None,
    charts: Charts = None,
    origin: From = None,
) -> None:
    """Install Pulumi, and as root on Debian or Ubuntu the tools that boot machines. It is safe to run again.

    With --real it also fetches or builds the real programs that the model or stack needs.
    """
    from kubewright.lab.host_tools import install_pulumi, install_tools
    from kubewright.lab.seal import why_machines_cannot_boot

    real_tier.require_real(real, programs, origin)
    install_pulumi()
    if obstacle := why_machines_cannot_boot():
        say(f"{obstacle} The lab will make resources only.")
    else:
        install_tools(real=real)
    if real:
        plan = None if obstacle else _plan(_choose(model, stack), subnets)
        real_tier.prepare(plan, real_tier.sources(programs, charts, origin))


@app.command()
def up(
    model: Model = None,
    stack: Stack = None,
    no_boot: NoBoot = False,
    subnets: Subnets = None,
    charts: Charts = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show every step, and every resource.")] = False,
    skus: Skus = None,
    real: Real = False,
    programs: Programs = None,
    origin: From = None,
) -> None:
    """Run `pulumi up` against the lab. Run it again to apply a changed model."""
    lab, (chosen_model, chosen_stack) = current_lab(), _choice(model, stack)
    real_tier.require_real(real or lab.is_real, programs, origin)
    sources = real_tier.sources(programs, charts, origin) if real or lab.is_real else None

    from .own_program import configure_own_program
    from .sizes import offer_sizes

    if project := _own_program(chosen_model, chosen_stack):
        if not no_boot:
            say("This stack has no model, so the lab cannot know what its machines need. It makes resources only.")
        lab.open()
        lab.choose_mode(no_boot=True)
        offer_sizes(lab, skus, None)
        if sources:
            lab.stock_real(None, sources)
        configure_own_program(lab, project, chosen_stack)
    else:
        _prepare(lab, _choose(model, stack), subnets, charts, skus, sources, no_boot=no_boot)
    lab.remember_choice({"model": model and str(model.resolve()), "stack": stack} if model or stack else None)
    if lab.pulumi("up", "--yes", "--skip-preview", as_progress=True, brief=not verbose):
        raise typer.Exit(1)
    say(lab.substitutes())
    if lab.boots:
        # Only a courtesy: source ranges may shut the lab's own client out.
        lab.kubectl(["get", "nodes", "--request-timeout=10s"])
        say(_NEXT_STEPS)


@app.command()
def preview(
    model: Model = None,
    stack: Stack = None,
    no_boot: NoBoot = False,
    subnets: Subnets = None,
    expect_no_changes: Annotated[
        bool, typer.Option("--expect-no-changes", help="Fail if anything would change.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="As `kubewright summary` reads it.")] = False,
    skus: Skus = None,
) -> None:
    """Run `pulumi preview` against the lab. It boots nothing, and the lab keeps the config of the last `lab up`."""
    with _previewing(model, stack, subnets, skus) as lab:
        status = lab.pulumi("preview", *["--expect-no-changes"] * expect_no_changes, *["--json"] * as_json)
    raise typer.Exit(bool(status))


@app.command()
def doctor(model: Model = None, stack: Stack = None, subnets: Subnets = None, skus: Skus = None) -> None:
    """Run `kubewright doctor` against the lab."""
    from ..doctor.command import PREVIEW, conclude

    with _previewing(model, stack, subnets, skus) as lab, lab.as_deployer():
        from .deployer import lab_deployer

        conclude(lab.engine.captured(*PREVIEW), lab_deployer(lab))


@contextmanager
def _previewing(model: Path | None, stack: str | None, subnets: list[str] | None, skus: Path | None) -> Iterator["Lab"]:
    """The lab with this config and these sizes. Afterwards it has those of the last `lab up` again."""
    lab, (chosen_model, chosen_stack) = current_lab(), _choice(model, stack)

    from .own_program import configure_own_program
    from .sizes import keeping_sizes, offer_sizes

    saved, plan = lab.engine.read_config(), None
    if project := _own_program(chosen_model, chosen_stack):
        configure_own_program(lab, project, chosen_stack)
    else:
        rehearsal = _choose(model, stack)
        plan = _plan(rehearsal, subnets)
        lab.open()
        stock_charts(lab, plan, None)
        rehearsal.configure(lab, parse_subnets(subnets), None)
    try:
        with keeping_sizes(lab):
            offer_sizes(lab, skus, plan)
            yield lab
    finally:
        if saved:
            lab.engine.restore_config(saved)


@app.command("charts")
def try_real_charts(
    charts: Annotated[Path, typer.Argument(metavar="DIR", help="The charts, unpacked, each in a folder of its name.")],
    model: Model = None,
    stack: Stack = None,
    subnets: Subnets = None,
) -> None:
    """Render each add-on's real chart with Helm, and give it to a real API server as a dry run. It boots nothing."""
    from .chart_trials import try_charts

    raise typer.Exit(not try_charts(_plan(_choose(model, stack), subnets), charts))


@app.command()
def destroy() -> None:
    """Run `pulumi destroy`, stop the lab, and remove all that it made."""
    lab = current_lab()
    if not lab.exists:
        say(f"There is no lab in {lab.folder.root}.")
    elif lab.destroy():
        raise LabError("`pulumi destroy` failed, as it might on Azure. The lab itself is removed.")


@app.command()
def recover() -> None:
    """Run `kubewright recover --yes` against the lab."""
    from ..recover import take_up

    raise typer.Exit(bool(take_up(existing_lab().pulumi, yes=True)))


@app.command(context_settings=_PASS_THROUGH)
def pulumi(arguments: Words) -> None:
    """Run Pulumi in the lab, with the config of the last `lab up`."""
    raise typer.Exit(bool(existing_lab().pulumi(*arguments)))


@app.command(context_settings=_PASS_THROUGH)
def kubectl(arguments: Words) -> None:
    """Run kubectl from the lab's internet, with the exported kubeconfig."""
    # These two listen, so they run on the host. kubectl takes this process's place, so that a signal reaches it.
    if {"port-forward", "proxy"} & set(takewhile(lambda word: word != "--", arguments)):
        command = [*existing_lab().host_kubectl(), *arguments]
        os.execvp(command[0], command)
    raise typer.Exit(existing_lab().kubectl(arguments))


@app.command("exec", context_settings=_PASS_THROUGH | {"help_option_names": ["--help"]})
def execute(node: Annotated[str, typer.Argument(help="The Kubernetes node's name.")], command: Words) -> None:
    """Run a command as root on a machine."""
    raise typer.Exit(existing_lab().execute(node, command[command[0] == "--" :]))


@app.command(context_settings=_PASS_THROUGH)
def status(arguments: Annotated[list[str] | None, typer.Argument(metavar="ARGS...")] = None) -> None:
    """Run `kubewright status` against the lab."""
    _inspect("status", *arguments or ())


@app.command(context_settings=_PASS_THROUGH)
def logs(arguments: Annotated[list[str] | None, typer.Argument(metavar="ARGS...")] = None) -> None:
    """Run `kubewright logs` against the lab."""
    _inspect("logs", *arguments or ())


@app.command(context_settings=_PASS_THROUGH)
def snapshot(arguments: Annotated[list[str] | None, typer.Argument(metavar="ARGS...")] = None) -> None:
    """Run `kubewright snapshot` against the lab."""
    _inspect("snapshot", *arguments or ())


@app.command("grant-uploads")
def grant_role_for_uploads() -> None:
    """Make yourself a Storage Blob Data Contributor, as `snapshot upload` needs, and wait until the role works."""
    from kubewright.lab.azure.identity.roles import PROPAGATION_SECONDS

    from .seeds.identity import grant_uploads

    if grant_uploads(existing_lab()):
        time.sleep(PROPAGATION_SECONDS)


def _inspect(*arguments: str) -> None:
    raise typer.Exit(existing_lab().on_internet([*INSPECTION, *arguments]))


@app.command()
def resources() -> None:
    """Print the live resources as Azure received them, as JSON. Protected values are masked."""
    print(json.dumps(existing_lab().resources(), indent=2))


@app.command()
def parts() -> None:
    """Print what the lab is made of, as JSON: each part's name, whether it is real, its version and its origin."""
    print(json.dumps([vars(part) for part in existing_lab().parts()], indent=2))


@app.command()
def journal() -> None:
    """Print every write so far, one JSON object a line."""
    path = existing_lab().folder.journal
    print(path.read_text(encoding="utf-8") if path.exists() else "", end="")


def _prepare(
    lab: "Lab",
    rehearsal: "Rehearsal",
    subnets: list[str] | None,
    charts: Path | None,
    skus: Path | None,
    sources: "Sources | None",
    *,
    no_boot: bool,
) -> None:
    """Gives the lab a model's config, and all that its machines will download."""
    from kubewright.lab.seal import require_host_support

    from .sizes import offer_sizes

    plan = _plan(rehearsal, subnets)
    lab.open()
    lab.choose_mode(no_boot)
    offer_sizes(lab, skus, plan)
    if lab.boots:
        check_bootable(plan)
        require_host_support()

    def configure() -> None:
        stock_charts(lab, plan, charts)
        rehearsal.configure(lab, parse_subnets(subnets), charts)

    if sources:
        if not lab.is_real:
            # The real parts can take an hour to build.
            configure()
            lab.check_preview()
        real_tier.stock(lab, plan, sources)
    configure()
    if lab.boots:
        stock_machines(lab, plan)


def _choice(model: Path | None, stack: str | None) -> tuple[Path | None, str]:
    """The model that was named now or last time, if any, and otherwise the stack."""
    if model and stack:
        raise typer.BadParameter("Give --model or --stack, not both.")
    if not model and not stack:
        last = current_lab().last_choice()
        model, stack = Path(last["model"]) if last.get("model") else None, last.get("stack")
    return model, stack or "dev"


def _choose(model: Path | None, stack: str | None) -> "Rehearsal":
    from .stack import Rehearsal

    model, stack = _choice(model, stack)
    return Rehearsal.of_model(model) if model else Rehearsal.of_stack(stack)


def _own_program(model: Path | None, stack: str) -> Path | None:
    from .own_program import own_program

    return None if model else own_program(stack)


def _plan(rehearsal: "Rehearsal", subnets: list[str] | None) -> "Plan":
    """The plan of a rehearsal. Raises ModelError for a bad model, before the lab has made or fetched anything."""
    from kubewright.review import review, stated_subnets

    return review(rehearsal.source, rehearsal.location, read_vnet=stated_subnets(parse_subnets(subnets))).plan
