"""Help with a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggest(given: str, valid: Iterable[str]) -> str:
    valid = list(valid)
    nearest = get_close_matches(given.lower(), valid, n=1, cutoff=0.5)
    return f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(sorted(valid))}"
