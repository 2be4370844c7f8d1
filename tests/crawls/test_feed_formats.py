"""Parquet, gzip, rows of chunks, and S3."""

import csv
import gzip
import json
from io import BytesIO
from pathlib import Path

import duckdb
import openpyxl
import pytest
from pyarrow import parquet
from scrapy.exceptions import UsageError

from sitesheaf.crawler.deliver.feeds.parquet import ParquetExporter, record_schema
from sitesheaf.crawler.deliver.feeds.rows import RECORD_COLUMNS
from sitesheaf.crawler.deliver.feeds.storage import gz_options
from support.command import crawl, read_lines, sitesheaf
from support.s3 import bucket
from support.server import page
from support.stored import record, write_state

TEXT = "First paragraph.\n\n=Second paragraph."


def flags(flag, *feeds):
    return [word for feed in feeds for word in (flag, feed)]


def unzipped(name):
    return gzip.decompress(Path(name).read_bytes())


def test_parquet_and_gzipped_feeds_hold_what_json_does_and_can_be_added_to(serve):
    site = serve({"/1": page("Öne", "/gone", title="One"), "/2": page("Two")})
    plain = ["out.jsonl", "out.json", "out.csv"]
    feeds = flags("-o", "out.parquet", *plain, *(f"{name}.gz" for name in plain))
    for path in ("/1", "/2"):
        assert crawl("harvest", *feeds, url=site.url(path), chunk_size=100).status == 0
    for name in plain:
        assert unzipped(f"{name}.gz") == Path(name).read_bytes()
    table = duckdb.read_parquet("out.parquet")
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]
    assert [row["content"] for row in rows] == ["Öne", "", "Two"]
    assert [row | {"extra": json.loads(row["extra"])} for row in rows] == read_lines("out.jsonl")


def test_an_actions_parquet_has_the_columns_of_its_csv(serve):
    site = serve({"/": '<p><a href="/a">A</a> <a href="/b">B</a>'})
    assert crawl("links", "-O", "out.parquet", url=site.url()).status == 0
    rows = duckdb.sql('SELECT status, "link.url" FROM "out.parquet"').fetchall()
    assert rows == [(200, site.url("/a")), (200, site.url("/b"))]


SPIDER = """
import scrapy

class Counting(scrapy.Spider):
    name = "counting"

    async def start(self):
        for number in range(2):
            yield {"number": number, "tags": ["a"]}
"""


def test_a_users_own_spider_gets_parquet_and_gzip():
    Path("counting.py").write_text(SPIDER)
    Path("own.py").write_text("SPIDER_MODULES = ['counting']")
    Path("scrapy.cfg").write_text("[settings]\ndefault = own")
    assert crawl("counting", *flags("-O", "out.parquet", "out.json.gz")).status == 0
    items = [{"number": number, "tags": ["a"]} for number in range(2)]
    assert parquet.read_table("out.parquet").to_pylist() == items
    assert json.loads(unzipped("out.json.gz")) == items


def test_parquet_columns_take_the_names_that_fields_give(serve):
    def rows(spider, fields, **arguments):
        feeds = {"out.parquet": {"format": "parquet", "overwrite": True, "fields": fields}}
        assert crawl(spider, "-s", f"FEEDS={json.dumps(feeds)}", **arguments).status == 0
        return parquet.read_table("out.parquet").to_pylist()

    url, fields = serve({"/": page("Start")}).url(), {"content": "text", "status": "code"}
    for spider in ("harvest", "fetch"):
        assert rows(spider, fields, url=url) == [{"text": "Start", "code": 200}]
    Path("counting.py").write_text(SPIDER)
    Path("own.py").write_text("SPIDER_MODULES = ['counting']")
    Path("scrapy.cfg").write_text("[settings]\ndefault = own")
    assert rows("counting", {"number": "n"}) == [{"n": 0}, {"n": 1}]


@pytest.mark.parametrize("count", [0, 4001])
def test_the_schema_does_not_depend_on_the_records(count):
    odd = record("a", "lone \udcff")
    odd.properties["year"] = 2024
    exporter = ParquetExporter(file := BytesIO(), RECORD_COLUMNS)
    for _ in range(count):
        exporter.export_item(odd)
    exporter.finish_exporting()
    table = parquet.read_table(file)
    assert (table.schema, table.num_rows) == (record_schema(), count)
    assert {(r["content"], r["properties"]["year"]) for r in table.to_pylist()} <= {
        ("lone \ufffd", "2024")
    }


@pytest.mark.parametrize("name", ["out.gz", "out.xlsx.gz", "out.parquet.gz"])
def test_only_text_feeds_are_gzipped(name):
    with pytest.raises(UsageError, match=r"\.jsonl\.gz"):
        gz_options(name, {"format": "gz"})


def test_spreadsheets_have_a_row_for_each_chunk():
    write_state("state", [record("a", TEXT), record("b", "")])
    done = sitesheaf("export", "state", "--chunk-size", 20, *flags("-O", "out.csv", "out.xlsx"))
    assert done.status == 0
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["source"], row["content"], row["chunk.text"]) for row in rows] == [
        ("a", TEXT, "First paragraph."),
        ("a", "", "'=Second paragraph."),
        ("b", "", ""),
    ]
    header, *cells = openpyxl.load_workbook("out.xlsx").active.values
    assert [row[header.index("chunk.text")] for row in cells] == [*TEXT.split("\n\n"), None]


def test_a_feed_reaches_s3_and_a_refused_one_stays_due(serve):
    site = serve({"/": page("Start")})
    with bucket() as s3:

        def harvest():
            feeds = flags("-O", "s3://key:secret@corpus/night.jsonl.gz")
            words = ["-s", f"AWS_ENDPOINT_URL={s3.url}", "-s", "AWS_REGION_NAME=us-east-1", *feeds]
            arguments = {"url": site.url(), "state": "state", "emit": "changes"}
            return crawl("harvest", *words, env={"AWS_EC2_METADATA_DISABLED": "true"}, **arguments)

        s3.refuses = True
        refused = harvest()
        assert (refused.status, s3.objects) == (1, {})
        assert "Cannot store the feed s3://corpus/night.jsonl.gz" in refused.stderr
        assert "secret@" not in refused.stderr
        s3.refuses = False
        assert harvest().status == 0
    item = json.loads(gzip.decompress(s3.objects["/corpus/night.jsonl.gz"]))
    assert (item["content"], item["change"]) == ("Start", "new")
