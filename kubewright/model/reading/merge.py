"""Lays one model over another."""

from typing import Any

from ..problems import KeyPath, Position

LISTS_KEYED_BY_NAME = ("agentPoolProfiles", "addons")


def merge(base: Any, overlay: Any, path: KeyPath = (), moves: dict[KeyPath, KeyPath] | None = None) -> Any:
    """One model laid over another.

    Objects merge by key, pools and add-ons by name. Anything else is replaced, and a null unsets.

    `moves` collects, for each named item of the overlay, where it lands in the result.
    """
    moves = {} if moves is None else moves
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: merge(base.get(key), value, (*path, key), moves) for key, value in overlay.items()}
    if isinstance(base, list) and isinstance(overlay, list) and path[-1] in LISTS_KEYED_BY_NAME:
        merged = list(base)
        unmatched = {_name(item): index for index, item in enumerate(base) if _name(item)}
        for source, item in enumerate(overlay):
            target = unmatched.pop(_name(item), len(merged))
            merged[target : target + 1] = [merge(base[target], item, path) if target < len(base) else item]
            moves[(*path, source)] = (*path, target)
        return merged
    return overlay


def forget_overridden(positions: dict[KeyPath, Position], overlay: Any, moves: dict[KeyPath, KeyPath]) -> None:
    """A value that the overlay sets must not be blamed on a line of the base."""
    pending: list[tuple[KeyPath, Any]] = [((), overlay)]
    while pending:
        path, value = pending.pop()
        path = moves.get(path, path)
        positions.pop(path, None)
        children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        pending.extend(((*path, key), item) for key, item in children)


def _name(item: Any) -> str:
    return str(item.get("name") or "") if isinstance(item, dict) else ""
