"""Functions that pause between their steps, so that several calls can take each step together.

Reading a page runs more code than the processor's caches hold. When several small pages go through
one step before any goes on to the next, they take about a sixth less time.
"""

from collections.abc import Callable, Generator
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
# A bare `yield` ends a step.
Steps = Generator[None, None, Value]


def stepwise(steps: Callable[Arguments, Steps[Value]]) -> Callable[Arguments, Value]:
    """Make an ordinary function of a generator. Only `in_steps` sees its pauses."""

    @wraps(steps)
    def at_once(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        call = steps(*arguments, **keywords)
        try:
            while True:
                next(call)
        except StopIteration as end:
            return end.value

    vars(at_once)["steps"] = steps
    return at_once


def in_steps(
    function: Callable[Arguments, Value], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Steps[Value]:
    """Call any function. One that is not `stepwise` is a single step."""
    if steps := getattr(function, "steps", None):
        return (yield from steps(*arguments, **keywords))
    return function(*arguments, **keywords)
