"""What a mailbox costs at 5,000 and at 50,000 messages: python -m benchmarks.mailboxes

Each message has a plain and an HTML body, and every tenth has an attachment.
"""

import json
import random
import sys
from base64 import encodebytes
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import crawl, measure
from .words import made_up_words

SIZES = 5000, 50_000
# How much more than in the small mailbox a message may cost, and the run may take in memory.
MOST_GROWTH = 1.25
_MESSAGE = """From ada@example.org Sat Mar  9 10:30:00 2024
From: Ada Reed <ada@example.org>
To: crew@example.org
Date: Sat, 09 Mar 2024 10:30:00 +0100
Subject: Berth {number}
Message-ID: <{number}@example.org>
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=utf-8

{text}
--inner
Content-Type: text/html; charset=utf-8

<html><body><p>{html}</p></body></html>
--inner--
{attachment}--outer--

"""
_ATTACHMENT = """--outer
Content-Type: text/plain; name=notes.txt
Content-Transfer-Encoding: base64

{}"""


def message(number: int, words: list[str]) -> str:
    dice = random.Random(number)
    lines = [" ".join(dice.choices(words, k=12)) for _ in range(20)]
    notes = "" if number % 10 else " ".join(dice.choices(words, k=3000))
    return _MESSAGE.format(
        number=number,
        text="\n".join(lines),
        html="</p>\n<p>".join(lines),
        attachment=notes and _ATTACHMENT.format(encodebytes(notes.encode()).decode()),
    )


def main(work: Path) -> None:
    dice, costs = random.Random(0), []
    words = made_up_words(dice)
    for size in SIZES:
        box, feed = work / f"{size}.mbox", work / "changes.jsonl"
        with box.open("w") as file:
            file.writelines(message(number, words) for number in range(size))
        night = crawl("files", "-O", feed, path=box, state=work / f"state-{size}", emit="changes")
        costs.append(first := measure(*night))
        print(f"{size:,} messages, {box.stat().st_size / 1e6:.0f} MB")
        print(f"  First night {first}, {1000 * first.cpu / size:.2f} ms a message")
        print(f"  Unchanged   {measure(*night)}")
        with box.open("a") as file:
            file.write(message(size + 1, words))
        print(f"  One more    {measure(*night)}")
        changes = [json.loads(line)["source"] for line in feed.read_text().splitlines()]
        if changes != [f"{box}!/{size + 1}@example.org.eml"]:
            sys.exit(f"One more message delivered {len(changes)} changes.")
    (small, large), factor = costs, SIZES[1] / SIZES[0]
    if large.cpu > MOST_GROWTH * factor * small.cpu or large.memory > MOST_GROWTH * small.memory:
        sys.exit("Its cost is not flat.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
