"""Arguments that every spider takes, and the value types that the others are made of."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ...crawler.quantities import parse_duration, parse_size
from ...formats.text.decoding import decode


def read_text(path: str) -> str:
    try:
        return decode(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None


def _split(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (items := [item.strip() for item in re.split("[,\n]", value) if item.strip()]):
        raise ValueError("it is empty; give a comma-separated list, or leave the argument out")
    return items


def _valid_selector(selector: str) -> str:
    from ...formats.html.page import check_selector

    check_selector(selector)
    return selector


Selector = Annotated[str, AfterValidator(_valid_selector)]
Size = Annotated[int, BeforeValidator(parse_size)]
Duration = Annotated[float, BeforeValidator(parse_duration)]
CommaList = Annotated[list[str], BeforeValidator(_split)]


class Arguments(BaseModel):
    # Each model is built when its spider runs, not whenever spiders are listed.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, defer_build=True)

    on_error: Literal["fail", "continue"] = Field(
        "fail", description="fail: exit 1 if a named input fails; continue: exit 0"
    )
    fallback: str = Field("", description="With on_error=continue, the content of failed items")

    @classmethod
    def choices(cls, name: str) -> tuple[str, ...]:
        annotation = cls.model_fields[name].annotation
        options = (annotation, *get_args(annotation))
        return next((get_args(each) for each in options if get_origin(each) is Literal), ())

    @model_validator(mode="before")
    @classmethod
    def _choices_in_any_case(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {
            name: str(value).strip().lower()
            if name in cls.model_fields and cls.choices(name) and value is not None
            else value
            for name, value in given.items()
        }
