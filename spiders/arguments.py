"""The arguments that spiders share, validated before any request is made."""

import re
from dataclasses import fields
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from ..corpus.quantities import parse_duration, parse_duration_or_zero, parse_size
from ..formats.errors import suggest
from ..formats.loading import checked_option
from ..formats.source import Format, Keep, Ocr, Options
from ..formats.text.decoding import decode

Size = Annotated[int, BeforeValidator(parse_size)]
Duration = Annotated[float, BeforeValidator(parse_duration)]
DurationOrZero = Annotated[float, BeforeValidator(parse_duration_or_zero)]

KEEP_HELP = "main: main content; body: all but navigation, header and footer; all: all visible text"


def read_text(path: str) -> str:
    try:
        return decode(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None


Selector = Annotated[str, AfterValidator(partial(checked_option, "content_selector"))]


def _split(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (items := [item.strip() for item in re.split("[,\n]", value) if item.strip()]):
        raise ValueError("it is empty; give a comma-separated list, or leave the argument out")
    return items


CommaList = Annotated[list[str], BeforeValidator(_split)]


class Arguments(BaseModel):
    """The arguments of every spider."""

    # `defer_build` builds a model only when its spider runs, not whenever spiders are listed.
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


class TextArguments(Arguments):
    """The arguments of the spiders that give text."""

    keep: Keep = Field("body", description=KEEP_HELP)
    content_selector: Selector | None = Field(
        None, description="CSS for what to keep, instead of keep"
    )
    drop_selector: Selector | None = Field(None, description="CSS for what to leave out")
    format: Format = Field("text", description="text or markdown")
    ocr: Ocr = Field("auto", description="auto: only where there is no text; never; always")
    ocr_language: str = Field("eng", description="Tesseract codes, such as deu+eng")
    password: str | None = Field(None, repr=False, description="For encrypted files; or @file")

    def options(self) -> Options:
        names = {option.name for option in fields(Options)} & set(type(self).model_fields)
        return Options(**{name: getattr(self, name) for name in names})

    @field_validator("ocr_language")
    @classmethod
    def _language_codes(cls, given: str) -> str:
        return checked_option("ocr_language", given)

    @field_validator("password")
    @classmethod
    def _password_from_file(cls, password: str) -> str:
        if not password.startswith("@"):
            return password
        try:
            return read_text(password[1:]).rstrip("\r\n")
        except ValueError:
            message = (
                "cannot read the file after the @; put a password that starts with @ in a file"
            )
            raise ValueError(message) from None


class TypeArgument(Arguments):
    type: str | None = Field(None, description="Force a type instead of detecting it")

    @field_validator("type")
    @classmethod
    def _known_type(cls, given: str) -> str:
        return checked_option("type", given)


class CorpusArguments(TextArguments):
    """The arguments of the spiders that give records."""

    include: CommaList = Field([], description="Globs on the path and query; only these are read")
    exclude: CommaList = Field([], description="Globs on the path and query; these are never read")
    max_document_size: Size = Field(100_000_000, description="Bytes, or 100MB")
    state: Path | None = Field(None, description="A folder that remembers runs")
    emit: Literal["all", "changes"] = Field("all", description="changes leaves out the unchanged")
    accept_changes: bool = Field(False, description="true: deliver what would be held back")
    stale_after: Duration = Field(
        30 * 86_400, description="How long a healthy site's record may be stale, as in 7d"
    )
    history: DurationOrZero = Field(
        30 * 86_400, description="How long earlier versions of records are kept; 0d keeps none"
    )
    chunk_size: int | None = Field(
        None, ge=1, description="Fill chunks, each with at most this many characters"
    )

    def plan(self, starts: list[str]) -> str:
        """Hash the arguments that decide a run's work, but no secret. An equal hash resumes it."""
        secrets = {name for name, field in type(self).model_fields.items() if not field.repr}
        # These affect only what is delivered, so a run may be resumed with other values.
        for_delivery = {"state", "emit", "accept_changes", "stale_after", "history", "chunk_size"}
        values = self.model_dump(exclude={"urls", *secrets, *for_delivery})
        return blake2b(ascii((starts, values)).encode(), digest_size=12).hexdigest()

    @field_validator("state", mode="before")
    @classmethod
    def _state_folder(cls, given: object) -> Path:
        if not str(given).strip():
            raise ValueError("it is empty; name a folder, or leave the argument out")
        return Path(str(given)).expanduser().absolute()


def explain(error: ValidationError, model: type[Arguments]) -> str:
    """Describe invalid arguments, without repeating values that may be secret."""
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
