"""How long a job may take, and how much memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from ..quantities import parse_duration, parse_size

Value = TypeVar("Value")


@dataclass(frozen=True)
class JobLimits:
    seconds: float
    memory: int

    @classmethod
    def of(cls, settings: Mapping[Any, Any]) -> Self:
        seconds = parsed_setting(settings, "EXTRACTION_TIMEOUT", _seconds)
        return cls(seconds, parsed_setting(settings, "EXTRACTION_MEMORY", parse_size))


def parsed_setting(settings: Mapping[Any, Any], name: str, parse: Callable[[Any], Value]) -> Value:
    try:
        return parse(settings[name])
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _seconds(stated: object) -> float:
    """Scrapy's own settings are bare seconds, so this one may be too."""
    return parse_duration(f"{stated}s" if str(stated)[-1:].isdigit() else stated)
