"""List numbers as a reader sees them."""

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)


def spell_number(number: int, sample: str) -> str:
    """`sample` is how 1 is written: a, A, i, I, or anything else for digits."""
    if sample not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if sample in "aA":
        spelled = chr(97 + (number - 1) % 26) * ((number + 25) // 26)
    else:
        spelled = ""
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            spelled += letters * count
    return spelled.upper() if sample.isupper() else spelled
