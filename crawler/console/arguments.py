"""Describe a spider's arguments for people, from the model that validates them."""

from dataclasses import dataclass
from typing import Any, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ..quantities import parse_duration, parse_size

# What a value is called in the help. The others are named after their type.
_VALUE_NAMES = {
    "state": "DIR",
    "root": "DIR",
    "urls": "FILE",
    "cookies": "FILE",
    **dict.fromkeys(("headers", "login", "properties"), "JSON"),
    **dict.fromkeys(("include", "exclude", "follow_only"), "GLOBS"),
    **dict.fromkeys(("allowed_domains", "blocked_domains"), "HOSTS"),
    **dict.fromkeys(("selector", "content_selector", "drop_selector"), "CSS"),
    **dict.fromkeys(("wait_for", "logged_in"), "CSS"),
}
# For the parser of each kind of quantity: what its value is called, and its units, largest first.
_QUANTITIES = {
    parse_duration: ("TIME", {"d": 86_400, "h": 3_600, "m": 60, "s": 1}),
    parse_size: ("SIZE", {"GB": 10**9, "MB": 10**6, "kB": 10**3}),
}


@dataclass(frozen=True)
class Argument:
    name: str
    field: FieldInfo
    choices: tuple[str, ...]

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def is_list(self) -> bool:
        return get_origin(self.field.annotation) is list

    @property
    def is_switch(self) -> bool:
        return self.field.annotation is bool

    @property
    def value_name(self) -> str:
        if self.choices:
            return "|".join(self.choices)
        if self.field.annotation in (int, int | None) and not self._quantity:
            return "N"
        return self._quantity[0] if self._quantity else _VALUE_NAMES.get(self.name, "VALUE")

    @property
    def help(self) -> str:
        description = self.field.description or ""
        if self.field.is_required():
            return f"{description} (required)"
        return f"{description} (default: {self._default})" if self.field.default else description

    @property
    def _default(self) -> str:
        default, units = self.field.default, self._quantity[1] if self._quantity else {}
        whole = (f"{default // size}{unit}" for unit, size in units.items() if default % size == 0)
        return next(whole, str(default))

    @property
    def _quantity(self) -> tuple[str, dict[str, int]] | None:
        parsers: list[Any] = [getattr(validator, "func", None) for validator in self.field.metadata]
        return next((_QUANTITIES[parser] for parser in parsers if parser in _QUANTITIES), None)


def arguments_of(spider: Any) -> list[Argument]:
    """Those that are particular to the spider come first, and those that all share come last."""
    model = spider.arguments
    declaring = (base for base in model.__mro__ if issubclass(base, BaseModel))
    declared = (name for base in declaring for name in vars(base).get("__annotations__", ()))
    fields = model.model_fields
    names = dict.fromkeys(name for name in (*declared, *fields) if name in fields)
    return [Argument(name, fields[name], model.choices(name)) for name in names]
