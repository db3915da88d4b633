"""Usage: python -m kubewright.cli.lab.inspection status|logs ARGS. Run inside the lab, with its own token."""

import time
from pathlib import Path
from typing import Any

import typer
from azure.core.credentials import AccessToken

from kubewright.lab import cloud
from kubewright.model.load import ModelSource
from kubewright.review import review

from ..inspect.commands import Target, inspection_app
from ..inspect.run_command import compute_client
from ..main import run
from ..stack_config import LOCATION, MODEL, MODEL_FILE
from .current import existing_lab


class _LabCredential:
    def get_token(self, *scopes: str, **_: Any) -> AccessToken:
        token = existing_lab().call("operator-token", scopes[0].removesuffix(".default"))
        return AccessToken(token, int(time.time()) + 3600)


def _in_lab(stack: str | None, subscription: str | None) -> Target:
    if stack or subscription:
        raise typer.BadParameter("A lab has one stack and one subscription.")
    config = existing_lab().engine.config()
    file = Path(config[MODEL_FILE]) if config.get(MODEL_FILE) else None
    plan = review(ModelSource(file, config[MODEL], secret=True), config[LOCATION]).plan
    return Target(plan, compute_client(plan.cloud, _LabCredential(), cloud.SUBSCRIPTION))


if __name__ == "__main__":
    run(inspection_app(_in_lab), "kubewright lab")
