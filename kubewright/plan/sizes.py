"""What a VM size's name says about it. There is no list of sizes: Azure adds them faster than any release."""

import re
from dataclasses import dataclass

_NAME = re.compile(r"(?:standard|basic)_([a-z]+)(\d+)(?:-\d+)?([a-z]*)(?:_.*?)??(?:_v(\d+))?(?:_promo)?")
# Old families with no Generation 2 support, by family and version, when they also lack premium storage.
_FIRST_GENERATION_ONLY = {("a", 1), ("a", 2), ("d", 1), ("d", 2), ("d", 3), ("e", 3), ("f", 1), ("g", 1), ("h", 1)}


@dataclass(frozen=True)
class SizeTraits:
    premium_storage: bool = False
    arm: bool = False
    first_generation_only: bool = False
    local_storage: bool = True

    @property
    def architecture(self) -> str:
        return "arm64" if self.arm else "amd64"


def size_traits(size: str) -> SizeTraits:
    """A name outside Azure's convention gets the traits that work on the most sizes."""
    match = _NAME.fullmatch(size.lower())
    if not match:
        return SizeTraits()
    family, _, features, version = match.groups()
    premium = "s" in features or family in ("ds", "gs")
    return SizeTraits(
        premium_storage=premium,
        arm="p" in features,
        first_generation_only=not premium and (family, int(version or 1)) in _FIRST_GENERATION_ONLY,
        local_storage=family not in ("d", "e") or int(version or 1) < 4 or "d" in features,
    )
