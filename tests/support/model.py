"""A tiny embedding model in ONNX, to which a few groups of words mean the same."""

import json
from pathlib import Path
from zlib import crc32

import numpy as np
import onnx

SYNONYMS = [
    "vacation leave holiday",
    "dog dogs pet pets",
    "boat vessel ship",
    "fee cost price",
    "crane hoist",
]
_WIDTH = 64


def write_model(folder, words=(), seed=0):
    """Any other of the `words` has a meaning of its own, and an unknown word has none."""
    meanings = {word: word for word in words}
    meanings |= {word: group for group in SYNONYMS for word in group.split()}
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *meanings])}
    dice = (np.random.default_rng([seed, crc32(each.encode())]) for each in meanings.values())
    table = np.array([np.zeros(_WIDTH), *(each.normal(size=_WIDTH) for each in dice)], np.float32)
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]>
        words (int64[1, N] input_ids, int64[1, N] attention_mask) => (float[1, N, {_WIDTH}] states)
        {{ states = Gather(table, input_ids) }}"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder := Path(folder).absolute()).mkdir()
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
