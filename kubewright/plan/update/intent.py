"""The intent: what updates have set out to make irreversible. It is written before they do, and the record after.

It lists each different attempt since the last finished update. The record takes over its `serial` once one finishes.
"""

from collections.abc import Mapping
from typing import Any

from ..types import Plan
from .observed import Observed
from .record import record_of

_GUARDED = ("kubernetes", "epoch", "authorityStep", "encryption")


def unfinished_attempts(observed: Observed) -> list[Mapping[str, Any]]:
    intent, record = observed.intent, observed.record or {}
    return list(intent["attempts"]) if intent and intent["serial"] > record.get("serial", 0) else []


def intent_of(plan: Plan, observed: Observed) -> dict[str, Any]:
    """The intent that this update writes. It stays as it is through every edit that changes nothing irreversible."""
    wanted, intent = record_of(plan), observed.intent
    attempt = {key: wanted[key] for key in _GUARDED}
    lasting = {"fixed": wanted["fixed"], "generation": wanted["generation"]}
    if intent and intent["attempts"][-1] == attempt:
        return {"serial": intent["serial"], "attempts": intent["attempts"], **lasting}
    earlier = unfinished_attempts(observed) if observed.may_hold_data else []
    serial = max(intent["serial"] if intent else 0, (observed.record or {}).get("serial", 0)) + 1
    return {"serial": serial, "attempts": [*(other for other in earlier if other != attempt), attempt], **lasting}
