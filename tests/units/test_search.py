import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf import RunError, search
from sitesheaf.corpus.search import ranking
from sitesheaf.corpus.search.searcher import Searcher
from sitesheaf.crawler.cli.commands.search import hit_lines
from support.stored import record, write_state

TEXTS = {
    "fees": "A mooring costs eighteen pounds for each night.",
    "french": "Le café de l'œuvre ferme à minuit.",
    "german": "Die Straße zum Hafen ist gesperrt.",
    "greek": "Το λιμάνι είναι ανοιχτό.",
    "chinese": "北京的港口全天开放，也欢迎猫。",
    "reversed": "口港京北",
    "japanese": "東京のデータベースを更新しました。",
    "korean": "항구에서 배가 떠납니다.",
    "thai": "ท่าเรือเปิดทุกวัน",
    "hindi": "बंदरगाह की किताब",
    "arabic": "المِيناءُ مفتوح",
    "code": "Call os.path.join to build it.",
    "scattered": "Join the path, whatever the os.",
    "hamlet": "To be or not to be.",
}


def store(folder="state", removed=(), **texts):
    return write_state(folder, [record(name, text) for name, text in texts.items()], removed)


def found(query, folder="state", limit=5):
    return [hit["source"] for hit in search(folder, query, limit)]


def scored(query, folder="state"):
    return [(hit["id"], hit["score"]) for hit in search(folder, query)]


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return store(tmp_path_factory.mktemp("state"), **TEXTS)


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("What is the cost of moorings?", "fees"),
        ("CAFE", "french"),
        ("oeuvre", "french"),
        ("cafe\u0301", "french"),
        ("strasse", "german"),
        ("ΛΙΜΑΝΙ", "greek"),
        ("北京港口什么时候开放？", "chinese"),
        ("港口", "chinese"),
        ("猫", "chinese"),
        ("ﾃﾞｰﾀ", "japanese"),
        ("항구", "korean"),
        ("เรือ", "thai"),
        ("किताब", "hindi"),
        ("الميناء", "arabic"),
        ("os.path.join", "code"),
        ("to be", "hamlet"),
        ('title:mooring* AND (NEAR "night', "fees"),
    ],
)
def test_a_query_finds_its_passage(state, query, source):
    assert found(query, state)[0] == source


@given(st.text() | st.text("\"'*^:-+(){} \0\ud800aORNT港"))
def test_a_query_is_never_syntax(state, query):
    assert "fees" in found(f"{query} mooring pounds", state, limit=20)


def test_nothing_matches_nothing(state):
    assert found("zebra", state) == found("", state) == found("?!", state) == []
    assert found("anything", write_state("empty", [])) == []


def test_titles_and_headings_count():
    berths = " ".join(f"Berth {number}." for number in range(300))
    titled, headed = record("titled", "Ten.", "Fees"), record("headed", "Fees\n\n" + berths)
    headed.sections = [{"title": "Fees", "level": 1, "anchor": "fees", "start": 0}]
    write_state("state", [titled, headed, record("passing", "Fees aside, " + "words " * 100)])
    hits = search("state", "fees", 20)
    assert hits[-1]["source"] == "passing"
    assert {hit["url"] for hit in hits[:-1]} == {"titled", "headed#fees"}
    assert len(hits) > 3


def test_common_words_still_find_the_passage_that_has_them_all(monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_RANKED", 10)
    texts = {f"{word}{n}": f"{word} {n}" for word in ("north", "quay") for n in range(100)}
    store(**texts, zz="north quay")
    assert found("north quay")[0] == "zz"
    assert found("quay 77")[0] == "quay77"


def test_the_index_follows_the_state():
    store(a="old words", b="old secret", c="old stone")
    assert found("old") and found("secret") == ["b"]
    store(a="new words", d="new page", removed=["b"])
    assert (found("old"), found("secret"), sorted(found("new"))) == (["c"], [], ["a", "d"])
    fresh = store("b", a="new words", c="old stone", d="new page")
    assert scored("new") == scored("new", fresh)
    write_state("state", [], chunk_size=5)
    assert [hit["text"] for hit in search("state", "stone")] == ["stone"]


def test_a_replaced_state_is_noticed_even_with_the_same_run_and_text_ids():
    for folder, text in (("state", "old secret"), ("other", "old news")):
        with closing(sqlite3.connect(store(folder, a=text) / "sitesheaf.sqlite")) as db, db:
            db.execute("UPDATE runs SET started = 'then', judged = 'then'")
    assert found("secret") == ["a"]
    for leftover in Path("state").glob("sitesheaf.sqlite-*"):
        leftover.unlink()
    Path("other/sitesheaf.sqlite").replace("state/sitesheaf.sqlite")
    assert [hit["text"] for hit in search("state", "old")] == ["old news"]


def test_the_index_is_as_private_as_the_state():
    (store(a="words") / "sitesheaf.sqlite").chmod(0o600)
    assert found("words") == ["a"]
    assert Path("state/search.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_damaged_index_is_built_again():
    (store(a="words") / "search.sqlite").write_bytes(b"damage" * 1000)
    assert found("words") == ["a"]


@pytest.mark.parametrize("has_index", [False, True])
def test_a_read_only_state_is_searched_and_left_alone(monkeypatch, has_index):
    index = store(a="old words") / "search.sqlite"
    before = has_index and found("old") and index.read_bytes()
    # Root may write anywhere, whatever the permissions.
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert found("old") == ["a"]
    store(a="new words")
    assert (found("old"), found("new")) == ([], ["a"])
    assert (index.exists() and index.read_bytes()) == before


def test_first_searches_may_come_at_once():
    folder = store(**{f"page{number}": f"word{number} " * 200 for number in range(300)})
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(
            lambda n: Searcher(folder).search(f"word{n}").hits[0]["source"], range(4)
        )
        assert list(answers) == ["page0", "page1", "page2", "page3"]


def test_wrong_arguments(state):
    with pytest.raises(RunError, match="holds no state"):
        search("nowhere", "fees")
    with pytest.raises(ValueError, match="limit"):
        search(state, "fees", limit=0)
    assert not Path("nowhere").exists()


def test_a_hit_cannot_steer_the_terminal():
    steering = record("a", "fees \x1b]0;x\x07\x9b2J\u202e", "Two\nlines")
    steering.modified_at = "2024-03-09T10:00:00+00:00"
    write_state("state", [steering])
    assert list(hit_lines(search("state", "fees"))) == [
        "[1] Twolines",
        "    a",
        "    Last changed 2024-03-09.",
        "",
        "    fees ]0;x2J",
    ]
