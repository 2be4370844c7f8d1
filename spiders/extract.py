"""The elements of a page that match a CSS selector or an XPath expression."""

from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ..crawler.extraction.jobs import select_elements
from .action import ActionSpider, WorkerCall
from .arguments.web import WebArguments


class ExtractArguments(WebArguments):
    selector: str | None = Field(None, description="A CSS selector")
    xpath: str | None = Field(None, description="An XPath expression")

    @field_validator("selector", "xpath")
    @classmethod
    def _compiles(cls, query: str, info: ValidationInfo) -> str:
        from ..formats.html.elements import check_query

        check_query(query, is_css=info.field_name == "selector")
        return query

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if (self.selector is None) == (self.xpath is None):
            raise ValueError("give either selector (CSS) or xpath")
        return self


class ExtractSpider(ActionSpider[ExtractArguments]):
    """The elements of a page that match a CSS selector or an XPath expression."""

    name = "extract"
    arguments = ExtractArguments
    data_columns = ("element.text", "element.attributes", "element.html")

    def job(self) -> WorkerCall:
        return select_elements, self.args.selector, self.args.xpath
