"""Say what the latest run made of each URL pattern, or of one URL, and why."""

import re
import sqlite3
from bisect import bisect_left
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from typing import TypedDict

from ..formats.containers.members import SEPARATOR, containers_of
from .skips import Evidence, Skip
from .store.observations import Observation, Observations
from .store.queue import Entry, Fate, Mark, Queue, Status
from .urls import canonical, without_signature

RECORD, FAILED, UNVISITED, UNKNOWN = "record", "failed", "not_reached", "unknown"
_MAY_ACT = (Skip.ACTS, Skip.MIGHT_ACT, Skip.ACCOUNT_AREA)
_MOST_CONTROLS = 500
# What a glob cannot hold as it is: a comma separates globs, and a bracket opens a set.
_SPECIAL = re.compile(r"[\[\], ]")


class UrlFate(TypedDict):
    url: str
    is_record: bool
    # `record`, `failed`, `not_reached`, `unknown`, or the reason to leave it out.
    fate: str
    why: str
    pattern: str | None
    glob: str | None
    linked_from: str | None


class PatternFate(TypedDict):
    pattern: str
    count: int
    # What became of most of its URLs, why, and how many had each fate.
    fate: str
    why: str
    fates: dict[str, int]
    glob: str
    example: str


def explain_patterns(database: sqlite3.Connection) -> list[PatternFate]:
    """Return every pattern of the latest run, the largest first."""
    accepted = Observations(database, "accepted")
    counts = defaultdict[str, Counter[str]](Counter)
    examples: dict[tuple[str, str], UrlFate] = {}
    for entry, fate in Queue(database).all():
        if fate is not Skip.GUESS:
            explained = _fate_of(entry, fate, accepted.get(entry.source))
            counts[pattern := explained["pattern"] or ""][explained["fate"]] += 1
            examples.setdefault((pattern, explained["fate"]), explained)
    patterns, controls = [], _controls(Queue(database))
    for pattern, fates in counts.items():
        usual = examples[pattern, fates.most_common(1)[0][0]]
        patterns.append(
            PatternFate(
                pattern=pattern,
                count=fates.total(),
                fate=usual["fate"],
                why=usual["why"],
                fates=dict(fates.most_common()),
                glob=glob_of(pattern, usual["url"], controls),
                example=usual["url"],
            )
        )
    return sorted(patterns, key=lambda each: (-each["count"], each["pattern"]))


def explain_url(database: sqlite3.Connection, given: str, start: str) -> UrlFate:
    """Explain one URL, which may be relative to the start URL."""
    queue, accepted = Queue(database), Observations(database, "accepted")
    url = canonical(given, start or None) or given
    redirected = accepted.at_url(without_signature(url))
    spellings = url, url.rstrip("/"), f"{url}/", redirected.source if redirected else url
    found = next(filter(None, map(queue.get, spellings)), None)
    if member := _explain_member(accepted, given, url, is_queued=found is not None):
        return member
    if found:
        fate = _fate_of(*found, accepted.get(found[0].source))
        fate["glob"] = glob_of(fate["pattern"] or "", fate["url"], _controls(queue))
        return fate
    is_record = accepted.record(url) is not None
    why = "an earlier run took it" if is_record else "no page that was read links to it"
    return UrlFate(
        url=url,
        is_record=is_record,
        fate=RECORD if is_record else UNKNOWN,
        why=why if is_record else f"{why}, and no sitemap lists it; name it in `urls`",
        pattern=None,
        glob=None,
        linked_from=None,
    )


def _explain_member(
    accepted: Observations, given: str, url: str, is_queued: bool
) -> UrlFate | None:
    """Explain a member that is named by its source or its url. None if it is no member."""
    # A member's name is not percent-encoded in its source, as it is in a canonical URL.
    _, separator, name = given.partition(SEPARATOR)
    source = url.partition(SEPARATOR)[0] + separator + name
    kept = accepted.at_url(given) or accepted.get(source)
    kept = kept if kept and kept.root else None
    source = kept.source if kept else source
    container = next(filter(None, map(accepted.get, containers_of(source, ""))), None)
    if not container or (is_queued and not kept):
        return None
    if kept is None:
        fate, why = (
            UNKNOWN,
            "its container does not hold it, or it is hidden, or a glob leaves it out",
        )
        if container.error or container.left_out not in (None, Skip.MEMBERS_ONLY):
            why = f"its container, {container.source}, has failed or is left out"
    elif kept.is_record:
        fate, why = RECORD, f"it is a member of {container.source}"
    elif kept.error:
        fate, why = FAILED, kept.error["message"]
    else:
        skip = kept.left_out or Skip.MEMBERS_ONLY
        fate, why = skip.name.lower(), skip.value
    return UrlFate(
        url=source,
        is_record=fate == RECORD,
        fate=fate,
        why=why,
        pattern=None,
        glob=None,
        linked_from=container.parent,
    )


def glob_of(pattern: str, example: str, controls: list[tuple[str, str]]) -> str:
    """Return a glob for `take` or `exclude` that matches the URLs of a pattern.

    `controls` has a path of each pattern that may act, with the pattern, in order. The glob must
    not cover those too.
    """
    path = _path_of(pattern)
    if "/?" in example and "/?" not in path:
        path = path.replace("?", "/?", 1)
    exact = _SPECIAL.sub("?", path.replace("&", "?" if ";" in example else "&"))
    glob = exact.replace("{id}", "*")
    # Only the controls that start as the glob does can match it.
    opening = re.split(r"[*?]", glob)[0]
    first = bisect_left(controls, (opening, ""))
    near = [
        each for each in controls[first : first + _MOST_CONTROLS] if each[0].startswith(opening)
    ]
    others = (path for path, other in near if other != pattern)
    # Nobody has seen what lies below a page that was not opened.
    is_unopened = any(other == pattern for _, other in near) and glob.endswith("*")
    if (
        glob != "/"
        and not is_unopened
        and not any(fnmatchcase(url, glob.rstrip("*") + "*") for url in others)
    ):
        return glob
    if exact.count("/") == _path_of(example).rstrip("/").count("/"):
        exact = re.sub(r"(?<=/)\*(?=(?:\.\w+)?$)", "{name}", exact)
    return exact if "{" in exact else f"{exact}$"


def _path_of(url: str) -> str:
    if "://" not in url:
        return url
    return url.partition("/#")[2] or "/" + "".join(url.split("/", 3)[3:])


def _controls(queue: Queue) -> list[tuple[str, str]]:
    examples = {pattern: source for source, skip, pattern in queue.skipped() if skip in _MAY_ACT}
    return sorted((_path_of(url), pattern) for pattern, url in examples.items())


def _fate_of(entry: Entry, fate: Fate, kept: Observation | None) -> UrlFate:
    reasons = [Evidence[entry.evidence].value] if entry.evidence else []
    if entry.label and reasons:
        reasons[0] += f" (label: “{entry.label}”)"
    is_record = bool(kept and kept.is_record)
    if fate is Skip.DUPLICATE and kept and kept.destination:
        name, reasons = fate.name.lower(), [f"it is the same as {kept.destination}"]
    elif isinstance(fate, Skip):
        name, reasons = fate.name.lower(), [fate.value, *reasons]
    elif fate not in (Status.DONE, Status.FAILED):
        name, reasons = UNVISITED, ["the run stopped before it"]
    elif kept and kept.error and not is_record:
        name, reasons = FAILED, [kept.error["message"]]
    else:
        name = RECORD
    if entry.marks & Mark.AS_GUEST:
        reasons.append("requested without credentials, if at all")
    if is_record and isinstance(fate, Skip):
        reasons.append("its removal is held back")
    pattern = entry.pattern or entry.source.rpartition("/")[0] + "/*"
    return UrlFate(
        url=entry.source,
        is_record=is_record,
        fate=name,
        why="; ".join(reasons),
        pattern=pattern,
        glob=None,
        linked_from=entry.parent,
    )
