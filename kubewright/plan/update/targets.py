"""Where a step runs, and whether it runs again."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..types import MOST_MASTERS, Plan
from .observed import Observed, ObservedMachine, Run


@dataclass(frozen=True)
class StepTarget:
    """The VM and the Run Command of a step, with its parameters and its last run.

    Pulumi runs a step only when its inputs change, so `attempt` rises to make it run again.
    """

    vm: str
    name: str
    attempt: int
    move: int = 0
    parameters: Mapping[str, str] = field(default_factory=dict)
    last: Run | None = None
    # Whether an earlier release may have stored this move under the step's plain name.
    may_be_unnumbered: bool = False


def target_on(vm: str, name: str, last: Run | None, *, again: bool = False, move: int = 0) -> StepTarget:
    attempt = 0 if last is None else last.attempt + (again or not last.succeeded)
    return StepTarget(vm, name, attempt, move, last=last)


def later_moves(move: int, masters: int) -> list[int]:
    """The moves that may follow this one. A step's nth move takes it to the slot n mod 5."""
    return [later for later in range(move + 1, move + MOST_MASTERS + 1) if later % MOST_MASTERS < masters]


def last_move(record: Mapping[str, object] | None, action: str, masters: int, exists: Callable[[int], bool]) -> int:
    """The newest move of a step. The record is not written when an update fails, so a step may have moved since."""
    moves = record.get("terms") if record else None
    move = int(moves.get(action, 0)) if isinstance(moves, Mapping) else 0
    while later := list(filter(exists, later_moves(move, masters))):
        move = later[-1]
    return move


def movable_target(
    plan: Plan,
    observed: Observed,
    action: str,
    suits: Callable[[ObservedMachine], bool],
    *,
    again: bool = False,
    after: Iterable[Run] = (),
) -> StepTarget:
    """The target of a step that any master can run. It stays with one master for as long as that one `suits`.

    A Run Command that Pulumi lets go of stays on its VM, and the provider will not create over it, so each move takes
    a new name. The step also runs again if any run of `after` has ended since it did: an edit that failed halfway and
    was undone leaves its inputs as they were, but not the cluster.
    """
    slots = plan.masters.slots

    def run_of(move: int) -> Run | None:
        return observed.master(move % MOST_MASTERS).runs.get(f"{action}-{move}")

    first = last_move(observed.record, action, len(slots), lambda move: bool(run_of(move)))
    moves = later_moves(first - 1, len(slots))
    move = next((move for move in moves if suits(observed.master(move % MOST_MASTERS))), moves[0])
    last = run_of(move)
    is_overtaken = bool(last and last.ended and any(run.ended and run.ended > last.ended for run in after))
    target = target_on(
        slots[move % MOST_MASTERS].name, f"{action}-{move}", last, again=again or is_overtaken, move=move
    )
    return replace(target, may_be_unnumbered=bool(last) and "serial" not in (observed.record or {}))
