"""Spend less on looking for garbage."""

import gc


def collect_seldom(allocations: int = 20_000) -> None:
    """A page makes thousands of short-lived objects and few cycles, so by default Python would look
    through them, and through every imported module, many times a page.
    """
    gc.freeze()
    gc.set_threshold(allocations, 5, 10)
