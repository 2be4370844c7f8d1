"""A chart's titles, and the figures that it shows as a table."""

from contextlib import suppress
from itertools import zip_longest
from typing import Any

from lxml import etree

from ..model import Block, Paragraph, Table
from .package import Part
from .sheets.number_formats import number_format
from .sheets.values import cell_value


def chart_blocks(chart: Part, with_data: bool) -> list[Block]:
    blocks: list[Block] = [
        Paragraph("".join(text.text or "" for text in line.iter("{*}t", "{*}v")))
        for title in chart.xml.iter("{*}title")
        for line in title.findall(".//{*}rich/{*}p") or [title]
    ]
    if with_data:
        # python-pptx knows the common kinds of chart; the others keep their titles.
        with suppress(Exception):
            blocks += map(_table, _plots(chart))
    return blocks


def _plots(chart: Part) -> Any:
    from pptx.chart.chart import Chart
    from pptx.oxml import parse_xml

    return Chart(parse_xml(etree.tostring(chart.xml)), None).plots


def _table(plot: Any) -> Table:
    columns = [[series.name, *_figures(series)] for series in plot.series]
    categories = ["", *(" ".join(labels) for labels in plot.categories.flattened_labels)]
    return Table(list(zip_longest(categories, *columns, fillvalue="")))


def _figures(series: Any) -> list[str]:
    write = number_format(series._element.findtext("{*}val//{*}formatCode") or "") or cell_value
    return ["" if value is None else write(value) for value in series.values]
