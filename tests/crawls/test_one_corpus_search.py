"""Search over many states: one ranking, copies, filters, and states that are broken."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sitesheaf import RunError, index, search
from sitesheaf.corpus.mcp_server import Library
from support.command import crawl, sitesheaf
from support.model import write_model
from support.stored import record, write_state


def store(folder, **texts):
    Path(folder).parent.mkdir(parents=True, exist_ok=True)
    return write_state(folder, [record(name, text) for name, text in texts.items()])


def alter(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def found(corpus, query, **options):
    return [hit["source"] for hit in search(corpus, query, **options)]


@pytest.mark.parametrize("by_meaning", [False, True])
def test_the_same_records_in_one_state_and_in_five_give_the_same_hits(by_meaning):
    dice, words = random.Random(1), [f"word{number}" for number in range(600)]
    # Each fifth has a subject, and a length, of its own. So no state's statistics are the whole's.
    weights = [[1 / (1 + (at - 120 * part) % 600) for at in range(600)] for part in range(5)]

    def text(part):
        sizes = (dice.randint(10, 30 + 40 * part) for _ in range(dice.randint(1, 6)))
        return "\n\n".join(" ".join(dice.choices(words, weights[part], k=size)) for size in sizes)

    parts = [
        [record(f"{part}/{n}", text(part), dice.choice(words)) for n in range(10 + 40 * part)]
        for part in range(5)
    ]
    parts[0].append(record("copy", parts[4][0].content))
    write_state("one", [each for part in parts for each in part])
    Path("five").mkdir()
    for number, part in enumerate(parts):
        write_state(f"five/{number}", part)
    if by_meaning:
        model = write_model("model", words)
        assert index("one", model).embedded == index("five", model).embedded > 500
    queries = [" ".join(dice.choices(words, dice.choice(weights), k=n % 5 + 1)) for n in range(40)]
    for query in (*queries, parts[4][0].content[:60]):
        one, five = (search(corpus, query) for corpus in ("one", "five"))
        assert len(one) == 5
        assert [(hit["id"], hit["copies"]) for hit in five] == [(h["id"], h["copies"]) for h in one]
        assert [hit["score"] for hit in five] == pytest.approx([h["score"] for h in one], abs=2e-4)


def test_a_word_that_fills_a_small_state_still_counts_as_rare():
    store("states/office", dogs="Dogs in the office: a dog stays on its lead.", more="Dog food.")
    clauses = {f"licence{n}": f"Clause {n} of the terms." for n in range(200)}
    clauses |= {f"work{n}": f"You may bring a claim on the work, part {n}." for n in range(60)}
    store("states/legal", **clauses)
    assert set(found("states", "Can I bring my dog to work?")[:2]) == {"dogs", "more"}


def test_copies_of_one_text_are_one_hit_that_names_the_others():
    policy = "Annual leave is 25 days a year, and up to five of them may be carried over into "
    policy += "the next one if your manager agrees."
    store("states/a", **{f"copy{n}": policy for n in range(60)}, other="Leave your keys.")
    store("states/b", bold=policy.replace("25 days", "**25  days**"))
    write_state("states/b", [record("titled", f"Leave\n\n{policy}", "Leave")])
    store("states/c", older=policy.replace("25", "20"), copy0=policy)
    hits = search("states", "annual leave")
    assert len(hits) == 3
    (kept,) = (hit for hit in hits if hit["copies"])
    every = {"bold", "titled", *(f"copy{n}" for n in range(60))}
    assert sorted([kept["source"], *kept["copies"]]) == sorted(every)
    assert {hit["source"] for hit in hits} == {kept["source"], "older", "other"}


def test_an_amended_text_is_no_copy_but_one_that_is_cut_elsewhere_is():
    rule = "Staff may work from home on up to three days a week, if their manager agrees and their "
    rule += "desk has passed the safety check."
    store("amended", old=rule, new=f"{rule} Not after June.", never=f"Void: {rule}")
    assert sorted(found("amended", "home")) == ["never", "new", "old"]
    store("cut/whole", whole=(text := f"{rule}\n\nNot after June."))
    write_state("cut/small", [record("small", text)], chunk_size=len(rule) + 5)
    (hit,) = search("cut", "home")
    assert {hit["source"], *hit["copies"]} == {"whole", "small"}


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("| Berth | ✓ |", "| Berth | ✗ |", 2),
        ("Berth ≥ 5 m", "Berth ≤ 5 m", 2),
        ("Berth > 5 m", "Berth 5 m", 2),
        ("Berth for 1/2 day", "Berth for 1-2 day", 2),
        ("Berth ₹5", "Berth ₽5", 2),
        ("Berth दिन", "Berth दान", 2),
        ("> 5 berths: “ours” - yes", "▪ 5 berths: «ours» — yes", 1),
    ],
)
def test_a_symbol_makes_another_text_and_punctuation_does_not(one, other, count):
    assert len(found(store("state", one=one, other=other), "berth")) == count


def test_a_source_that_two_states_have_is_searched_in_its_latest_text():
    store("states/old", fees="A mooring costs ten pounds.")
    # A state's runs are at least a second apart, so this one's last is the latest of all.
    for price in ("eleven", "eleven", "eleven", "eleven", "twelve"):
        store("states/new", fees=f"A mooring costs {price} pounds.")
    assert [hit["text"] for hit in search("states", "ten pounds")] == [
        "A mooring costs twelve pounds."
    ]


def test_an_earlier_text_of_a_source_is_neither_a_copy_nor_in_the_way():
    pumps = [record(f"pump{n:02}", "Two years of warranty.", f"Pump P{n}") for n in range(20)]
    store("states/a")
    write_state("states/a", pumps)
    for _ in range(5):
        store("states/b")
    write_state("states/b", [record("pump00", "Withdrawn."), *pumps[1:]])
    hit = search("states", "P19 warranty")[0]
    assert hit["source"] == "pump19"
    assert hit["copies"] == [f"pump{n:02}" for n in range(1, 19)]


def test_no_document_fills_the_list_while_another_matches():
    manual = "\n\n".join(f"Crane crane crane, step {n}. " + "Lift it. " * 150 for n in range(80))
    store("state", manual=manual)
    assert found("state", "crane") == ["manual"] * 5
    store("state", notice="The crane is closed. " + "So is the quay. " * 80)
    hits = search("state", "crane")
    assert [hit["source"] for hit in hits].count("manual") == 4
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_filters_choose_by_source_type_and_language():
    pages = [record(f"https://a.test/news/{n}", f"Crane crane {n}") for n in range(100)]
    paper, german = record("https://a.test/docs/a.pdf", "A crane"), record("/drive/k", "Der crane")
    paper.type, german.properties["language"] = "pdf", "de-AT"
    Path("states").mkdir()
    write_state("states/site", [*pages, paper])
    write_state("states/drive", [german], starts=["/drive"])
    assert found("states", "crane", type="PDF") == [paper.source]
    assert found("states", "crane", include="/docs") == [paper.source]
    assert found("states", "crane", include="https://a.test/docs/*") == [paper.source]
    assert found("states", "crane", include="https://b.test/*") == []
    assert found("states", "crane", include="/k") == [german.source]
    assert found("states", "crane", language=["fr", "de"]) == [german.source]
    assert found("states", "crane", language="de", type="pdf") == []
    done = sitesheaf("search", "states", "crane", "--type", "docx,pdf", "--json")
    assert done.item["source"] == paper.source
    for flag, value, message in (("--type", "pfd", "pdf"), ("--language", "German", "a code")):
        refused = sitesheaf("search", "states", "crane", flag, value)
        assert refused.status == 2
        assert message in refused.stderr


def test_read_gives_the_text_and_the_date_of_the_hit():
    store("states/a", old="Ten pounds")
    for _ in range(5):
        store("states/b", new="Twelve pounds")
    for state in "ab":
        rename = "UPDATE texts SET fields = json_set(fields, '$.source', 'fees')"
        alter(f"states/{state}/sitesheaf.sqlite", rename)
    library = Library([Path("states")])
    (hit,), page = search("states", "pounds"), library.read("fees")
    assert (page.content, page.modified_at) == ("Twelve pounds", hit["modified_at"])
    assert hit["text"] == page.content


def test_a_glob_may_start_at_the_folder_of_any_state_that_has_the_file():
    Path("states").mkdir()
    write_state("states/all", [record("/drive/hr/a", "Taxis")], starts=["/drive"])
    for text in ("Taxis", "Taxis", "Taxis", "Taxis", "No taxis"):
        write_state("states/hr", [record("/drive/hr/a", text)], starts=["/drive/hr"])
    assert [hit["text"] for hit in search("states", "taxis", include="/hr")] == ["No taxis"]


def test_a_hit_says_when_it_changed_and_whether_it_is_stale():
    Path("drive").mkdir()
    Path("drive/a.md").write_text("---\nlastmod: 2024-03-09\n---\nThe crane")
    Path("drive/b.json").write_text('["The quay"]')
    crawl("files", path="drive", state="state")
    Path("drive/b.json").write_text('["The qu')
    crawl("files", path="drive", state="state")
    (dated,), (stale,) = search("state", "crane"), search("state", "quay")
    assert (dated["modified_at"][:10], dated["is_stale"]) == ("2024-03-09", False)
    assert stale["is_stale"]
    assert stale["modified_at"] > "2025"
    assert "Stale:" in sitesheaf("search", "state", "quay").stdout


def test_a_state_that_is_missing_or_broken_is_named_and_the_others_answer():
    store("states/good", a="The crane")
    (store("states/bad", b="A crane") / "sitesheaf.sqlite").write_bytes(b"damage" * 1000)
    jobs = "".join(f"[jobs.{name}]\n" for name in ("good", "bad", "absent"))
    Path("jobs.toml").write_text(f"[defaults]\nstate = 'states/{{job}}'\n{jobs}")
    done = sitesheaf("search", "jobs.toml", "crane", "--json")
    assert (done.status, done.item["source"]) == (0, "a")
    assert "states/bad is damaged" in done.stderr
    assert "states/absent holds no state" in done.stderr
    with pytest.warns(RuntimeWarning, match="states/bad is damaged"):
        assert found("states", "crane") == ["a"]
    shutil.rmtree("states/good")
    with pytest.raises(RunError, match="damaged"):
        search("states", "crane")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE chunks SET fields = '['",
        "UPDATE chunks SET text = CAST(x'ff' AS TEXT)",
        "DELETE FROM records",
        "DELETE FROM about",
        "DROP TABLE chunks",
    ],
)
def test_an_index_with_a_damaged_row_is_built_again(statement):
    assert found(store("state", a="The crane"), "crane") == ["a"]
    alter("state/search.sqlite", statement)
    assert found("state", "crane") == ["a"]


@pytest.mark.parametrize(
    "statement", ["UPDATE texts SET fields = '{'", "UPDATE runs SET counts = '{'"]
)
def test_a_state_with_a_damaged_row_is_named_and_the_others_answer(statement):
    store("states/bad", b="A crane")
    store("states/good", a="The crane")
    assert len(found("states", "crane")) == 2
    alter("states/bad/sitesheaf.sqlite", statement)
    with pytest.warns(RuntimeWarning, match="states/bad is damaged"):
        assert found("states", "crane") == ["a"]


def test_a_word_that_names_another_state_is_a_usage_error():
    store("state", a="The state of the wiki")
    store("wiki", b="A crane")
    refused = sitesheaf("search", "state", "wiki", "crane")
    assert refused.status == 2
    assert "wiki is a corpus too" in refused.stderr
    for query in (["the", "state", "."], ["the wiki"], ["wiki"]):
        assert sitesheaf("search", "state", *query, "--json").item["source"] == "a"
