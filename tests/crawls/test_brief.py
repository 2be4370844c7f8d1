"""`export --brief`, read back as a colleague's programs would."""

import csv
from datetime import datetime
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook
from pyarrow.parquet import read_table

from sitesheaf.corpus.records import Record
from sitesheaf.crawler.deliver.feeds import brief_xlsx
from sitesheaf.crawler.deliver.feeds.brief import BRIEF_COLUMNS, brief_row
from support.command import read_lines, sitesheaf
from support.server import page
from support.stored import record

COLUMNS = ["title", "link", "type", "date", "status", "text"]


def workbook_of(*records):
    exporter = brief_xlsx.BriefXlsxExporter(file := BytesIO(), BRIEF_COLUMNS)
    exporter.start_exporting()
    for each in records:
        exporter.export_item(brief_row(each, False))
    exporter.finish_exporting()
    return load_workbook(file)


def test_every_feed_has_six_columns_and_the_workbook_has_links(serve):
    site = serve({"/": page("Welcome", "/gone")})
    Path("share").mkdir()
    Path("share/Fees #1.txt").write_text("=1+1")
    with ZipFile("share/old.zip", "w") as archive:
        archive.writestr("terms.txt", "Terms of mooring")
    sitesheaf("harvest", site.url(), "--state", "all/site", "--chunk-size", 100)
    sitesheaf("files", "share", "--state", "all/share")
    feeds = [word for end in ("xlsx", "csv", "jsonl", "parquet") for word in ("-O", f"brief.{end}")]
    assert sitesheaf("export", "all", "--brief", *feeds).status == 0

    rows = read_lines("brief.jsonl")
    assert list(rows[0]) == COLUMNS
    assert read_table("brief.parquet").to_pylist() == rows
    with Path("brief.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    assert (lines[0]["text"], lines[1:]) == ("'=1+1", rows[1:])
    assert [row["status"] for row in rows] == [*["New"] * 4, "Broken link"]
    assert rows[-1]["text"] == "It does not exist (404)."

    sheet, share = load_workbook("brief.xlsx").active, Path("share").resolve().as_uri()
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:F6")
    assert [cell.hyperlink.target for cell in sheet["B"][1:]] == [
        f"{share}/Fees%20%231.txt",
        *[f"{share}/old.zip"] * 2,
        site.url(),
        site.url("/gone"),
    ]
    assert (sheet["F2"].value, sheet["F2"].data_type) == ("=1+1", "s")
    assert sheet["D2"].value == datetime.fromisoformat(rows[0]["date"])
    assert [cell.value or "" for cell in sheet["F"][1:]] == [row["text"] for row in rows]

    Path("all/missing").mkdir()
    for flag, words in (("-O", "was left as it was"), ("-o", "cannot be added to")):
        done = sitesheaf("export", "all", "--brief", flag, "brief.xlsx")
        assert done.status == 1
        assert words in done.stderr
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize("flags", [["--folder", "pages"], ["--chunk-size", 100]])
def test_it_takes_no_folder_and_no_chunks(flags):
    done = sitesheaf("export", "state", "--brief", *flags)
    assert done.status == 2
    assert "--brief gives a row for each record" in done.stderr


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ('https://a.test/é "b"?c=1&d=%20', "https://a.test/%C3%A9%20%22b%22?c=1&d=%20"),
        ("http://[::1]/5%?a[]=1#b#c", "http://[::1]/5%25?a%5B%5D=1#b%23c"),
        ("//server/share", "file:///server/share"),
        ("https://a.test/" + "a" * 2100, None),
        *((link, None) for link in ("javascript:x()", "file://server/a", "\\\\server\\a", "=A1")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_a_web_address_or_a_local_path_is_a_link(link, target):
    cell = workbook_of(record(link, "Text")).active["B2"]
    assert (cell.value, cell.data_type) == (link, "s")
    assert (cell.hyperlink and cell.hyperlink.target) == target


def test_a_long_text_fits_its_cell_and_keeps_its_row_low():
    sheet = workbook_of(record("/a", "<A> & \x01 😀\n\n" * 20_000), record("/b", "Short")).active
    text = sheet["F2"].value
    assert text.endswith(brief_xlsx.CUT_MARK)
    assert 30_000 < len(text.encode("utf-16-le")) // 2 <= 32_767
    assert text.count("\n") == 253
    assert [sheet.row_dimensions[number].height for number in (2, 3)] == [45, 15]


def test_a_sheet_holds_no_more_links_than_excel_allows(monkeypatch):
    monkeypatch.setattr(brief_xlsx, "LINK_LIMIT", 2)
    sheets = workbook_of(*(record(f"/{number}", "Text") for number in range(5)))
    targets = [[cell.hyperlink.target[-1] for cell in sheet["B"][1:]] for sheet in sheets]
    assert targets == [["0", "1"], ["2", "3"], ["4"]]
    assert list(workbook_of().active.values) == [tuple(COLUMNS)]


def test_the_date_is_the_documents_own_if_it_has_one():
    made = Record("/a", fetched_at="2030-01-31T06:00:00Z")
    assert brief_row(made, False).date == "2030-01-31"
    made.properties["publish_at"] = 86_400
    assert brief_row(made, False).date == "1970-01-02"
    made.modified_at = "1850-05-06T07:00:00Z"
    assert workbook_of(made).active["D2"].value == "1850-05-06"


def test_markdown_loses_its_marks_but_code_does_not():
    text = "# Fees\n\n**See** [this](https://a.test/)\\[1\\]\n\n```sh\n# a ** b\n```\n\n`\\.`"
    assert brief_row(record("/a", text), True).text == "Fees\nSee this[1]\n# a ** b\n`\\.`"


def test_a_member_on_the_web_links_to_its_container():
    made = record("https://a.test/a.zip!/my%20b.txt", "Text")
    made.container, made.url = "https://a.test/a.zip", "https://a.test/a.zip#my%20b.txt"
    row = brief_row(made, False)
    assert (row.title, row.link) == ("my b.txt", "https://a.test/a.zip")
