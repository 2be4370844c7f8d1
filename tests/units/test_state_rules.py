from contextlib import closing
from dataclasses import make_dataclass, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.corpus.edits import TextEdit
from sitesheaf.corpus.errors import RunError
from sitesheaf.corpus.similarity import Fingerprints
from sitesheaf.corpus.skips import Skip
from sitesheaf.corpus.store.database import open_database
from sitesheaf.corpus.store.delivered import DeliveredRecords
from sitesheaf.corpus.store.observations import (
    Destination,
    DestinationKind,
    Observation,
    Observations,
    Validators,
)
from sitesheaf.corpus.store.store import ReadingVersions
from sitesheaf.formats import Heading, Options, Paragraph, PartStart
from sitesheaf.formats.readers import readers
from sitesheaf.formats.render import render


def test_since_refuses_a_run_whose_removals_are_forgotten():
    with closing(open_database(Path(), is_temporary=True)) as database:
        records = DeliveredRecords(database)
        for number in range(12_000):
            records.add_removal(f"/{number}", 2 + number // 4000, f'{{"source": "/{number}"}}')
        records.forget_old_removals(run=5)
        assert len(list(records.since(2))) == 8000
        with pytest.raises(RunError, match="before run 3"):
            records.since(1)


def test_a_new_version_of_a_reader_concerns_only_its_own_type(monkeypatch):
    before = {kind: ReadingVersions(Options()).of(kind) for kind in readers()}
    monkeypatch.setitem(readers(), "pdf", replace(readers()["pdf"], version=99))
    assert [kind for kind in before if ReadingVersions(Options()).of(kind) != before[kind]] == [
        "pdf"
    ]


def test_a_new_option_outdates_stored_texts_only_where_it_is_set(monkeypatch):
    monkeypatch.setitem(readers(), "text", replace(readers()["text"], version=1))
    later = make_dataclass("Later", [("expand", str, "never")], bases=(Options,), frozen=True)
    # What format 2 has stored for a text file, with the defaults of `harvest`.
    assert ReadingVersions(later(keep="main")).of("text") == "b98634cde4bc8fe221fa85bf"
    assert (
        ReadingVersions(later(keep="main", expand="auto")).of("text") != "b98634cde4bc8fe221fa85bf"
    )


@given(st.sampled_from(DestinationKind), st.sampled_from([None, *Skip]), st.text("ab/", min_size=1))
def test_an_observation_is_stored_whole(kind, left_out, path):
    has_address = kind in (DestinationKind.URL, DestinationKind.VIEW)
    seen = Observation(
        path,
        validators=Validators("tag", "date"),
        error={"code": "timeout", "message": path},
        fingerprints=Fingerprints("text", "words", "figures"),
        page_flags=5,
        url_key="key",
        left_out=left_out,
        destination=Destination(kind, f"http://a.example/{path}" if has_address else ""),
    )
    with closing(open_database(Path(), is_temporary=True)) as database:
        staged = Observations(database, "staged")
        staged.put(seen)
        assert staged.get(path) == seen


EDITS = [
    lambda text: text.replace("secret", "█"),
    lambda text: "Source: the handbook\n\n" + text,
    lambda text: "\n".join(line for line in text.split("\n") if "aside" not in line),
]
paragraphs = st.lists(st.sampled_from(["A secret here.", "An aside.", "Plain words."]), max_size=3)


@given(
    st.lists(paragraphs, min_size=1, max_size=6),
    st.sampled_from(EDITS),
    st.sampled_from(["text", "markdown"]),
)
def test_parts_and_sections_follow_an_edit(pages, edit, format):
    blocks = [
        block
        for number, texts in enumerate(pages)
        for block in (
            PartStart(f"Page {number}"),
            Heading(f"Chapter {number} on the secret plan", 2, anchor=f"secret-{number}"),
            *map(Paragraph, texts),
        )
    ]
    before, parts, sections = render(blocks, format)
    after = edit(before)
    moved = TextEdit(before, after)
    found = moved.sections(sections)
    assert [section["start"] for section in found] == [part["start"] for part in moved.parts(parts)]
    for number, section in enumerate(found):
        assert section["title"].startswith(f"Chapter {number} ")
        assert after[section["start"] :].lstrip("# ").startswith(section["title"])
    assert ("secret" in str(found)) == ("secret" in after)
