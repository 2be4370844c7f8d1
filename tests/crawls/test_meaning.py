"""Search by meaning, with a tiny model that real onnxruntime runs."""

import json
import shutil
import signal
import sqlite3
from contextlib import closing
from functools import partial
from hashlib import sha256
from pathlib import Path

import pytest

from sitesheaf import RunError, index, search
from sitesheaf.corpus.search import indexing, searcher
from sitesheaf.corpus.search.vectors import Vectors
from support.command import crawl, sitesheaf, start, wait_until
from support.model import write_model
from support.server import Reply
from support.stored import record, write_state

TEXTS = {"hr": "Annual leave is 25 days.", "office": "Pets are welcome.", "quay": "A ship is due."}


@pytest.fixture
def model():
    return write_model("model")


def store(folder="state", removed=(), **texts):
    Path(folder).parent.mkdir(exist_ok=True)
    return write_state(folder, [record(name, text) for name, text in texts.items()], removed)


def found(query, corpus="state", **options):
    return [hit["source"] for hit in search(corpus, query, **options)]


def vector_count(folder="state"):
    return len(Vectors(Path(folder).absolute()).keys())


def test_after_index_a_search_finds_what_its_words_miss(model):
    store(**TEXTS)
    assert found("vacation") == []
    done = sitesheaf("index", "state", "--model", "model")
    assert "Embedding: 3 of 3 chunks" in done.stderr
    assert found("vacation") == ["hr"]
    assert found("my dog", include="*office") == ["office"]
    assert found("dog", include="*hr") == found("zebra") == found(" ") == []
    assert sitesheaf("search", "state", "vessel", "--json").item["source"] == "quay"


def test_a_rare_word_outranks_what_is_only_alike(model):
    store(**{f"dog{n}": f"Dog {n}" for n in range(50)}, order="Order KX77 is a pet and a boat.")
    index("state", model)
    assert found("pet KX77")[0] == found("KX77")[0] == "order"


def test_a_chunk_is_embedded_once_however_many_nights_and_states_have_it(model):
    store("states/a", **TEXTS)
    store("states/b", again=TEXTS["hr"], fees="The price is ten.")
    assert index("states", model).embedded == 4
    Path("states/a/search.sqlite").unlink()
    store("states/a", removed=["quay"], new="A holiday.")
    store("states/c", moved=TEXTS["quay"])
    assert index("states").embedded == 1
    assert (found("boat", "states/c"), vector_count("states/a")) == (["moved"], 3)
    assert index("states", write_model("other", seed=1)).embedded == 5


def test_a_corpus_keeps_its_model_when_a_state_with_another_is_moved_in(model):
    store("states/b", **TEXTS)
    store("states/c", fees="The price is ten.")
    index("states", model)
    index(store("states/a", new="A holiday."), write_model("other", seed=1))
    done = index("states")
    assert (done.model, done.embedded) == (str(model), 1)


def test_a_search_embeds_what_is_new_and_finds_the_rest_by_its_words(model, monkeypatch):
    store(**TEXTS)
    index("state", model)
    store(fees="The price is ten.")
    monkeypatch.setattr(searcher, "_CATCH_UP_SECONDS", 0)
    with pytest.warns(RuntimeWarning, match="only by their words so far: 1"):
        assert set(found("vacation price")) == {"hr", "fees"}
        assert found("cost") == []
    monkeypatch.setattr(searcher, "_CATCH_UP_SECONDS", 60)
    assert found("cost") == ["fees"]


def test_an_interrupted_index_goes_on_where_it_stopped(model):
    store(**{f"page{n}": f"A boat, number {n}." for n in range(8000)})
    process = start("index", "state", "--model", model)
    wait_until(vector_count)
    process.send_signal(signal.SIGINT)
    assert "Stopped by SIGINT" in process.communicate()[1]
    assert process.returncode == 130
    assert 0 < (kept := vector_count()) < 8000
    assert index("state").embedded == 8000 - kept


def test_without_its_model_or_the_extra_a_search_goes_by_words(model, monkeypatch):
    store(**TEXTS)
    sitesheaf("index", "state", "--model", model)
    shutil.rmtree(model)
    with pytest.warns(RuntimeWarning, match="by words alone"):
        assert found("vacation days") == ["hr"]
    for module in (searcher, indexing):
        monkeypatch.setattr(module, "has_runtime", lambda: False)
    assert (found("vacation"), found("leave")) == ([], ["hr"])
    assert index(store("fresh", **TEXTS)).model is None
    assert sorted(path.name for path in Path("fresh").glob("[sv]e*")) == ["search.sqlite"]


def test_damaged_vectors_are_made_again(model):
    store(**TEXTS)
    index("state", model)
    Path("state/vectors.sqlite").write_bytes(b"damage" * 1000)
    with pytest.warns(RuntimeWarning, match="by words alone. Cannot read"):
        assert found("leave") == ["hr"]
    assert index("state", model).embedded == 3
    with closing(sqlite3.connect("state/vectors.sqlite")) as database, database:
        database.execute("UPDATE vectors SET vector = 7 WHERE key = (SELECT min(key) FROM vectors)")
    with pytest.warns(RuntimeWarning, match="only by their words so far: 1"):
        assert found("leave")[0] == "hr"
    assert index("state").embedded == 3


@pytest.fixture
def erasing_run(model):
    Path("drive").mkdir()
    for name, text in TEXTS.items():
        Path(f"drive/{name}.txt").write_text(text)
    run = partial(crawl, "files", path="drive", state="state", history="0d")
    run()
    index("state", model)
    return run


@pytest.mark.parametrize("the_index", ["missing", "damaged", "busy"])
def test_a_run_that_erases_a_text_erases_its_vector(erasing_run, the_index):
    with closing(sqlite3.connect("state/vectors.sqlite")) as database:
        vectors = [vector for (vector,) in database.execute("SELECT vector FROM vectors")]
    Path("drive/hr.txt").unlink()
    with closing(sqlite3.connect(path := Path("state/search.sqlite"))) as searching:
        if the_index == "busy":
            searching.execute("BEGIN EXCLUSIVE")
        elif the_index == "damaged":
            path.write_bytes(b"damage" * 1000)
        else:
            path.unlink()
        erasing_run()
    assert sum(vector in Path("state/vectors.sqlite").read_bytes() for vector in vectors) == 2
    assert not path.exists() or b"Annual leave" not in path.read_bytes()


def test_a_run_that_erases_nothing_leaves_a_busy_index_alone(erasing_run):
    with closing(sqlite3.connect("state/search.sqlite")) as searching:
        searching.execute("BEGIN EXCLUSIVE")
        erasing_run()
    assert Path("state/search.sqlite").stat().st_size


def test_a_model_that_cannot_be_used_is_refused_with_the_cause(model):
    store(**TEXTS)
    with pytest.raises(RunError, match="There is no folder nowhere"):
        index("state", "nowhere")
    with pytest.raises(RunError, match=r"needs tokenizer\.json and model\.onnx"):
        index("state", "state")
    (model / "model.onnx").write_bytes(b"damage")
    with pytest.raises(RunError, match="cannot be run"):
        index("state", model)
    assert found("leave") == ["hr"]


def test_a_model_is_downloaded_by_its_name_once_and_searches_use_no_network(model, serve):
    commit, routes = "c0ffee12" * 5, {}
    files = {"onnx/model.onnx": model / "model.onnx", "tokenizer.json": model / "tokenizer.json"}
    listing = [
        {"type": "file", "path": name, "size": path.stat().st_size, "oid": commit}
        for name, path in files.items()
    ]
    about = {"id": "crew/tiny", "sha": commit, "siblings": [{"rfilename": name} for name in files]}
    for revision in ("main", commit):
        tree = f"/api/models/crew/tiny/tree/{revision}?recursive=true&expand=false"
        routes[tree] = Reply(json.dumps(listing).encode())
        routes[f"/api/models/crew/tiny/revision/{revision}"] = Reply(json.dumps(about).encode())
        for name, path in files.items():
            headers = {"X-Repo-Commit": commit, "ETag": sha256(path.read_bytes()).hexdigest()}
            routes[f"/crew/tiny/resolve/{revision}/{name}"] = Reply(
                path.read_bytes(), headers=headers
            )
    hub = serve(routes)
    env = {"HF_ENDPOINT": hub.origin, "HF_HOME": str(Path("cache").absolute())}
    store(**TEXTS)
    assert "Cannot download" in sitesheaf("index", "state", "--model", "crew/none", env=env).stderr
    assert sitesheaf("index", "state", "--model", "crew/tiny", env=env).status == 0
    hub.requests.clear()
    store(fees="The price is ten.")
    assert sitesheaf("search", "state", "cost", "--json", env=env).item["source"] == "fees"
    assert sitesheaf("index", "state", env=env).status == 0
    assert hub.paths == []
    # As for another user, or on another machine.
    env["HF_HOME"] = str(Path("cache").rename("own cache").absolute())
    assert sitesheaf("search", "state", "cost", "--json", env=env).item["source"] == "fees"
    assert hub.paths == []


def test_a_model_in_a_closed_folder_leaves_the_search_by_words(model, monkeypatch):
    def is_file(path, real=Path.is_file):
        # Root may read anywhere, whatever the permissions.
        if path.is_relative_to(model):
            raise PermissionError(13, "Permission denied")
        return real(path)

    sitesheaf("index", store(**TEXTS), "--model", model)
    monkeypatch.setattr(Path, "is_file", is_file)
    with pytest.warns(RuntimeWarning, match="Cannot read the model in .*: Permission denied"):
        assert found("leave") == ["hr"]
