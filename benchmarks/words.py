"""A vocabulary for the benchmarks that write their own text."""

from random import Random
from string import ascii_lowercase


def made_up_words(dice: Random, count: int = 5000, longest: int = 9) -> list[str]:
    lengths = (dice.randint(2, longest) for _ in range(count))
    return ["".join(dice.choices(ascii_lowercase, k=length)) for length in lengths]
