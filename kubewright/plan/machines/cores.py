"""How many cores a VM size takes from the quota, as far as its name says."""

import re

_NAME = re.compile(r"(?:standard|basic)_([a-z]+)(\d{1,4})(?:-\d+)?[a-z]*(?:_.*?)??(?:_v(\d+))?(?:_promo)?")
# The oldest families number their sizes instead.
_A = {0: 1, 1: 1, 2: 2, 3: 4, 4: 8, 5: 2, 6: 4, 7: 8, 8: 8, 9: 16, 10: 8, 11: 16}
_D = {1: 1, 2: 2, 3: 4, 4: 8, 5: 16, 11: 2, 12: 4, 13: 8, 14: 16, 15: 20}
_G = {1: 2, 2: 4, 3: 8, 4: 16, 5: 32}
_NUMBERED = {("a", 1): _A, ("d", 1): _D, ("d", 2): _D, ("ds", 1): _D, ("ds", 2): _D, ("g", 1): _G, ("gs", 1): _G}


def cores_of(size: str) -> int | None:
    """A constrained size, such as E8-4s_v5, counts as its parent."""
    if not (match := _NAME.fullmatch(size.lower())):
        return None
    number, table = int(match[2]), _NUMBERED.get((match[1], int(match[3] or 1)))
    return table.get(number) if table else number
