"""List numbers as a reader sees them."""

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)


def spell_number(number: int, sample: str, repeats_letters: bool = True) -> str:
    """`sample` is how 1 is written: a, A, i, I, or anything else for digits.

    After z, word processors repeat the letter (aa, bb), and browsers count on (aa, ab).
    """
    if sample not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if sample in "aA":
        rounds, letter = divmod(number - 1, 26)
        spelled = chr(97 + letter)
        if repeats_letters:
            spelled *= rounds + 1
        elif rounds:
            spelled = spell_number(rounds, "a", repeats_letters=False) + spelled
    else:
        spelled = ""
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            spelled += letters * count
    return spelled.upper() if sample.isupper() else spelled
