"""How a step's end is told, from the instance views that the handlers give."""

from types import SimpleNamespace

import pulumi
import pytest

from components.step_result import _judge


@pytest.mark.parametrize(
    ("state", "code", "words"),
    [("Failed", 1, "failed"), ("Failed", -1, "was killed, or ran out of time"), ("TimedOut", -1, "ran out of time")],
)
def test_a_failed_step_says_how_it_ended(state, code, words):
    view = {"executionState": state, "exitCode": code, "error": "Its report.\n"}
    with pytest.raises(pulumi.RunError) as raised:
        _judge(None, SimpleNamespace(name="admit-0", vm="master-0"), view)
    assert str(raised.value) == f"The step 'admit-0' on master-0 {words}.\nIts report."
