import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitesheaf.corpus.markdown_folder import candidate_paths, markdown_file, mirror
from sitesheaf.corpus.snapshots import open_snapshots
from sitesheaf.corpus.states import find_states
from support.stored import record, write_state

SITE = "https://site.test"


def export(texts, removed=()):
    records = [record(SITE + path, text) for path, text in texts.items()]
    state = write_state("state", records, [SITE + path for path in removed])
    with open_snapshots(find_states(state)) as snapshots:
        return mirror(snapshots, Path("out"))


def last_lines():
    files = (file for file in Path("out").rglob("*") if file.is_file())
    return {str(file.relative_to("out")): file.read_text().splitlines()[-1] for file in files}


def test_the_folder_is_kept_in_step():
    assert export({"/": "Home", "/a/b.html": "B", "/a/c/": "C"}) == {"written": 3}
    home = Path("out/site.test/index.md").stat()
    counts = export({"/a/b.html": "New B", "/d?page=2": "D"}, removed=["/a/c/"])
    assert counts == {"unchanged": 1, "written": 2, "deleted": 1}
    assert last_lines() == {
        "site.test/index.md": "Home",
        "site.test/a/b.html.md": "New B",
        "site.test/d_page_2.md": "D",
    }
    assert not Path("out/site.test/a/c").exists()
    assert Path("out/site.test/index.md").stat().st_ino == home.st_ino


def test_sources_that_look_alike_get_a_file_each():
    paths = ["/a", "/A", "/a.md", "/a.md/b", "/a/", "/a/index", "/a?", "/a b", "/a_b"]
    paths += [f"/{'long' * 100}{end}" for end in "12"]
    export({path: path for path in paths})
    assert sorted(last_lines().values()) == sorted(paths)
    assert len({name.lower() for name in last_lines()}) == len(paths)
    assert export({}) == {"unchanged": len(paths)}


def test_the_users_own_files_are_never_touched():
    export({"/edited": "Ours", "/copied": "Ours"})
    site, elsewhere = Path("out/site.test"), Path("elsewhere").absolute()
    elsewhere.mkdir()
    (site / "edited.md").write_text((site / "edited.md").read_text() + "My note\n")
    shutil.copy(site / "copied.md", site / "copy.md")
    (site / "mine.md").write_text("Mine")
    (site / "plain").write_text("Not a folder")
    (site / "linked").symlink_to(elsewhere)
    (site / "link.md").symlink_to(elsewhere / "target.md")
    theirs = last_lines()
    del theirs["site.test/copied.md"]
    paths = ["/edited", "/mine", "/plain/a", "/linked/a", "/link"]
    export({path: path for path in paths}, removed=["/copied"])
    assert sorted(last_lines().values()) == sorted([*theirs.values(), *paths])
    assert list(elsewhere.iterdir()) == []
    export({}, removed=paths)
    assert last_lines() == theirs


PIECES = st.sampled_from(["..", ".", "/", "%2e%2e", "%2f", "\\", "%00", "?", "é" * 99, "con", "["])


@given(st.sampled_from([f"{SITE}/", "https://", "/", ""]), st.lists(PIECES | st.text(max_size=3)))
def test_no_source_names_a_place_outside_the_folder(start, pieces):
    for path in islice(candidate_paths(start + "".join(pieces), ["/"]), 3):
        assert path.endswith(".md") and len(path.encode()) < 1000 and "\\" not in path
        assert all(name and name[0] != "." and name.isprintable() for name in path.split("/"))


def test_local_files_are_named_from_the_folder_that_was_read():
    for start in ("/data/docs", "/data/docs/**/*.pdf"):
        assert next(candidate_paths("/data/docs/a/b.pdf", [start])) == "a/b.pdf.md"


@given(st.text(min_size=1) | st.text("-\n:#'\"\x85\u2028 ", min_size=1))
def test_any_title_is_front_matter(title):
    text = markdown_file(record(SITE, "Text", title), "a.md", True).decode()
    front, _, body = text.removeprefix("---\n").partition("\n---\n")
    assert (yaml.safe_load(front)["title"], body) == (title, "\nText\n")


def test_plain_text_does_not_become_markup():
    text = "<script>a</script> \\<b> ![a](https://a.test/b.png) 1 < 2\n\n[c]: https://a.test\n\n[c]"
    body = markdown_file(record(SITE, text), "a.md", False).decode().partition("\n---\n")[2]
    inline = [token for block in MarkdownIt().parse(body) for token in block.children or ()]
    assert "\n\n".join(token.content for token in inline) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n\n<script>a()</script>", "# A\n\n\\<script>a()\\</script>"),
        (
            "[a](b.md) [c](javascript:d) <https://a.test>",
            "[a](b.md) [c\\](javascript:d) <https://a.test>",
        ),
        ("`<b>` <i>\n\n```\n<script>\n```", "`<b>` \\<i>\n\n```\n<script>\n```"),
        ("[a](`) <img src=b> `", "[a\\](`) \\<img src=b> `"),
    ],
    ids=["script", "links", "code", "no code after all"],
)
def test_a_markdown_files_html_becomes_text(text, expected):
    file = markdown_file(replace(record(SITE, text), type="markdown"), "a.md", True)
    assert file.decode().partition("\n---\n")[2].strip() == expected
