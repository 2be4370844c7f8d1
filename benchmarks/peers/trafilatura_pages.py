"""Predict with trafilatura, and print its CPU time: python trafilatura_pages.py DATA FILE"""

import gzip
import json
import sys
from pathlib import Path
from time import process_time

import trafilatura

data, seconds = Path(sys.argv[1]), 0.0
with gzip.open(data / "truth.jsonl.gz", "rt") as rows, Path(sys.argv[2]).open("w") as predictions:
    for row in map(json.loads, rows):
        html = gzip.decompress((data / "pages" / f"{row['id']}.html.gz").read_bytes())
        # The snippets' pages are in any encoding, which trafilatura finds out for itself.
        html = html if row["dataset"] == "snippets" else html.decode("utf-8-sig", "replace")
        started = process_time()
        # Comments count as content in some data sets, and not in the others.
        text = trafilatura.extract(html, include_comments=row["dataset"] in ("wcxb", "zh-forum"))
        seconds += process_time() - started
        stated = trafilatura.extract_metadata(html, row["url"] or None).as_dict()
        found = {name: stated[name] for name in ("title", "author", "date")}
        print(json.dumps({"id": row["id"], "text": text, **found}), file=predictions)
print(seconds)
