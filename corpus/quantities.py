"""Parse sizes and durations as people type them."""

import re

_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_SECONDS = {"ms": 0.001} | {
    name: seconds
    for names, seconds in {
        "s sec second seconds": 1,
        "m min minute minutes": 60,
        "h hour hours": 3600,
        "d day days": 86_400,
        "w week weeks": 7 * 86_400,
    }.items()
    for name in names.split()
}
_QUANTITY = re.compile(r"\s*(\d[\d_]{0,20}(?:\.\d+)?)\s*([a-z]*)\s*")


def parse_size(text: object) -> int:
    match = _QUANTITY.fullmatch(str(text).lower())
    size = int(float(match[1]) * _BYTES.get(match[2], 0)) if match else 0
    if size < 1:
        raise ValueError(f"{text!r} is not a size; write bytes, or a unit as in 5MB")
    return size


def parse_duration_or_zero(text: object) -> float:
    match = _QUANTITY.fullmatch(str(text).lower())
    return 0 if match and not float(match[1]) else parse_duration(text)


def parse_duration(text: object) -> float:
    """Return the seconds of a duration such as `30s` or `7d`. Raises ValueError."""
    match = _QUANTITY.fullmatch(str(text).lower())
    if match and not match[2]:
        raise ValueError(f"{text} is ambiguous; add a unit, as in {text}s, {text}h or {text}d")
    seconds = float(match[1]) * _SECONDS.get(match[2], 0) if match else 0
    if not seconds:
        raise ValueError(f"{text!r} is not a duration; write one like 30s, 1m or 7d")
    return seconds
