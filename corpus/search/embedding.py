"""Turn texts into vectors with an embedding model in ONNX, which the extra `meaning` runs."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...formats.text.characters import well_formed
from ..errors import RunError

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# The usual names of a model's weights, the quickest on a CPU first.
_WEIGHTS = tuple(
    f"{folder}{name}.onnx"
    for name in ("model_quantized", "model_int8", "model_quint8_avx2", "model")
    for folder in ("onnx/", "")
)
_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_TOKENIZER = "tokenizer.json"
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
_MOST_TOKENS = 256
# Characters. The rest of a longer text would be past the last token anyway.
_LONGEST_TEXT = 16 * _MOST_TOKENS
# Models differ in how alike they find texts that have nothing in common. These show it.
_UNRELATED = (
    "How long should rice be boiled?",
    "The invoice is due at the end of March.",
    "Glaciers carve deep valleys as they move.",
    "Press the red button to stop the machine.",
)


class ModelFiles(NamedTuple):
    # As the user gave it, with a folder made absolute.
    name: str
    folder: str
    # Of the weights. Only vectors from the same weights can be compared.
    digest: str


def has_runtime() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def fetch_model(given: str) -> ModelFiles:
    """Find a model in a folder, or download it from Hugging Face. Raises RunError."""
    folder = Path(given).expanduser()
    if os.path.isdir(folder):  # noqa: PTH112 - never raises
        given, folder = str(folder.absolute()), folder.absolute()
    elif _NAME.fullmatch(given):
        folder = _download(given)
    else:
        raise RunError(f"There is no folder {given}, and it is no name such as {DEFAULT_MODEL}.")
    return ModelFiles(given, str(folder), _digest(_weights(folder, given)))


@lru_cache(maxsize=2)
def load_model(files: ModelFiles) -> "Model":
    """Load a model that `fetch_model` has found, with no network. Raises RunError."""
    try:
        return _loaded(files, Path(files.folder))
    except RunError:
        # The folder may be in another user's cache, or on another machine.
        if (own := _cached(files.name)) is None:
            raise
        return _loaded(files, own)


def _loaded(files: ModelFiles, folder: Path) -> "Model":
    weights = _weights(folder, files.name)
    if _digest(weights) != files.digest:
        raise RunError(f"The model in {folder} is no longer the one that was used.")
    try:
        return Model(files, folder, weights)
    except Exception as error:
        # Both libraries raise plain exceptions.
        raise RunError(f"The model {files.name} cannot be run: {str(error)[:300]}") from error


class Model:
    def __init__(self, files: ModelFiles, folder: Path, weights: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.files = files
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # One text on each core is quicker than all cores on one text.
        options.intra_op_num_threads = 1
        self._session: Any = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._takes_first_token = _settings(folder / _POOLING).get("pooling_mode_cls_token")
        # The E5 models need these prefixes, and do not state them.
        is_e5 = re.search(r"\be5\b", Path(files.name).name, re.I)
        usual = {"query": "query: ", "passage": "passage: "} if is_e5 else {}
        prompts = usual | {
            k: v for k, v in _settings(folder / _PROMPTS).get("prompts", {}).items() if v
        }
        self._query_prefix = prompts.get("query", "")
        self._passage_prefix = prompts.get("passage") or prompts.get("document", "")
        question, *others = _UNRELATED
        self.width = len(asked := self.query(question))
        cosines = [asked @ vector for vector in self.passages(others)]
        # The cosine of two texts that have nothing in common.
        self.baseline = min(0.9, max(0.0, float(sum(cosines)) / len(cosines)))

    def query(self, text: str) -> "NDArray[Any]":
        return self._embed(self._query_prefix + text)

    def passages(self, texts: Sequence[str]) -> Iterator["NDArray[Any]"]:
        return self._threads.map(self._embed, (self._passage_prefix + text for text in texts))

    @cached_property
    def _threads(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(os.cpu_count())

    def _embed(self, text: str) -> "NDArray[Any]":
        """Embed one text alone. In a batch, a quantized model's vector depends on the others."""
        import numpy as np

        ids = np.array([self._tokenizer.encode(well_formed(text[:_LONGEST_TEXT])).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {name: given.get(name, np.zeros_like(ids)) for name in self._inputs}
        vector = self._session.run(None, inputs)[0][0]
        if vector.ndim > 1:
            vector = vector[0] if self._takes_first_token else vector.mean(axis=0)
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


def _download(name: str) -> Path:
    from huggingface_hub import list_repo_files, snapshot_download

    try:
        offered = list_repo_files(name)
        weights = [each for each in _WEIGHTS if each in offered][:1]
        wanted = [_TOKENIZER, _POOLING, _PROMPTS, *(f"{each}*" for each in weights)]
        if weights:
            return Path(snapshot_download(name, allow_patterns=wanted))
    except Exception as error:
        # Without a network, a model that was downloaded before will do.
        if cached := _cached(name):
            return cached
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise RunError(
            f"Cannot download the model {name} ({cause}). Check its name, or name a folder."
        ) from error
    raise RunError(f"The model {name} has no weights in ONNX. Name one that has, or a folder.")


def _cached(name: str) -> Path | None:
    """Return the folder of a model that this user has downloaded whole, with no network."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError, RunError):
        found = _NAME.fullmatch(name) and try_to_load_from_cache(name, _TOKENIZER)
        if isinstance(found, str) and _weights(folder := Path(found).parent, name):
            return folder
    return None


def _weights(folder: Path, name: str) -> Path:
    try:
        found = next((folder / each for each in _WEIGHTS if (folder / each).is_file()), None)
    except OSError as error:
        raise RunError(f"Cannot read the model in {folder}: {error.strerror}.") from error
    if not (found and (folder / _TOKENIZER).is_file()):
        raise RunError(f"The model {name} needs {_TOKENIZER} and model.onnx, in {folder}.")
    return found


def _digest(weights: Path) -> str:
    try:
        with weights.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise RunError(f"Cannot read {weights}: {error.strerror}.") from error


def _settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
