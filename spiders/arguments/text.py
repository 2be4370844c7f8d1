"""Arguments of the spiders that give text."""

from dataclasses import fields

from pydantic import Field, field_validator

from ...formats.loading import checked_option
from ...formats.source import Format, Keep, Ocr, Options
from .common import Arguments, Selector, read_text

KEEP_HELP = "main: main content; body: all but navigation, header and footer; all: all visible text"


class TextArguments(Arguments):
    keep: Keep = Field("body", description=KEEP_HELP)
    content_selector: Selector | None = Field(
        None, description="CSS for what to keep, instead of keep"
    )
    drop_selector: Selector | None = Field(None, description="CSS for what to leave out")
    format: Format = Field("text", description="text or markdown")
    ocr: Ocr = Field("auto", description="auto: only where there is no text; never; always")
    ocr_language: str = Field("eng", description="Tesseract codes, such as deu+eng")
    password: str | None = Field(None, repr=False, description="For encrypted PDFs; or @file")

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
