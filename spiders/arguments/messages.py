"""Explain invalid arguments, without repeating values that may be secret."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ...formats.errors import suggest
from .common import Arguments


def explain(error: ValidationError, model: type[Arguments]) -> str:
    return "\n".join(_explain(detail, model) for detail in error.errors())


def _explain(detail: ErrorDetails, model: type[Arguments]) -> str:
    message = detail["msg"].removeprefix("Value error, ")
    if not detail["loc"]:
        return message
    name = str(detail["loc"][0])
    if detail["type"] == "extra_forbidden":
        return f"unknown argument {name}; {suggest(name, model.model_fields)}"
    if detail["type"] == "missing":
        return f"the argument {name} is needed"
    if detail["type"] == "literal_error":
        message = (
            f"{detail['input']!r} is not valid; {suggest(detail['input'], model.choices(name))}"
        )
    return f"argument {name}: {message[0].lower()}{message[1:]}"
