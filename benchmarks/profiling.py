"""Where a Python process spends its CPU time, by sampling. cProfile would triple the cost of the SDK's small calls."""

import atexit
import json
import signal
import time
import traceback
from collections import Counter
from pathlib import Path
from types import FrameType

_SAMPLE_SECONDS = 0.004
# The innermost frame that matches one decides.
_IMPORTS = {"/pulumi_": "Importing the providers' SDKs", "/site-packages/": "Importing other libraries"}
_WORK = {
    "/pulumi/log.py": "The Pulumi SDK's debug messages",
    "/site-packages/pulumi": "The Pulumi SDK's work on resources",
    "/kubewright/": "kubewright's own work",
    "/components/": "kubewright's own work",
}


def profile_into(path: str) -> None:
    """Samples the process from now until it ends."""
    spent = Counter[str]()
    seconds: dict[str, float] = {"Starting Python, and in a preview Pulumi's SDK": time.process_time()}

    def sample(_: int, frame: FrameType | None) -> None:
        spent[_activity(frame)] += 1

    def write() -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)
        each = (time.process_time() - sum(seconds.values())) / spent.total()
        Path(path).write_text(json.dumps(seconds | {name: count * each for name, count in spent.items()}))

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, _SAMPLE_SECONDS, _SAMPLE_SECONDS)
    atexit.register(write)


def _activity(frame: FrameType | None) -> str:
    stack = [each.f_code for each, _ in traceback.walk_stack(frame)]
    if any(code.co_name == "exec_module" for code in stack):
        module = next(code.co_filename for code in stack if code.co_name == "<module>")
        is_own = "/kubewright/" in module or "/components/" in module
        default = "Importing kubewright" if is_own else "Importing other libraries"
        return next((name for part, name in _IMPORTS.items() if part in module), default)
    names = (name for code in stack for part, name in _WORK.items() if part in code.co_filename)
    return next(names, "Other")
