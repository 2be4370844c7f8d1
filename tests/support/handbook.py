"""A site of 22 records, and the ways in which its nights can go."""

import random
import sqlite3
import uuid
from contextlib import closing

from .changing import validated
from .server import Reply, page, redirect

NAMES = [f"/topic-{letter}" for letter in "abcdefghijklmnopqrstu"]
_SYLLABLES = "ba be bo da di do ka ke ko la li lo ma me mi na no ra ri ro sa se ta to".split()


def prose(seed, length=40):
    """Sentences of made-up words, which differ for each seed."""
    dice = random.Random(str(seed))
    words = ("".join(dice.choices(_SYLLABLES, k=3)) for _ in range(length))
    return "The " + " ".join(words) + "."


def article(name, edition=1, *links):
    return validated(page(prose((name[-7:], edition)), *links, title=f"On {name[-7:]}"))


def handbook(names=NAMES, edition=1):
    routes = {name: article(name, edition) for name in names}
    return routes | {"/": article("/", edition, *names)}


def everywhere(answer):
    return {"/robots.txt": None, "*": answer}


def maintenance(_seen=None):
    return page("Wir sind bald wieder für Sie da. Die Seite wird gerade gewartet.", title="Wartung")


def bot_check(seen):
    text = f"Checking your browser before you reach {seen.path}. Ray ID: {uuid.uuid4().hex}."
    return Reply(page(text, title="One moment"), 202)


def sign_in(_seen=None):
    form = '<form method="post"><input name="user"><input type="password" name="pass"></form>'
    return f"<html><title>Sign in</title><body><h1>Sign in</h1><p>Members only.</p>{form}</body>"


def wall(path, body):
    return everywhere(
        lambda seen: body if seen.path.startswith(path) else redirect(f"{path}?to={seen.path}")
    )


def let_days_pass(days, state="state"):
    with closing(sqlite3.connect(f"{state}/sitesheaf.sqlite")) as database, database:
        database.execute(
            "UPDATE accepted SET held_since = held_since - ?1, failing_since = failing_since - ?1",
            (days * 86_400,),
        )
        earlier = f"strftime('%Y-%m-%dT%H:%M:%SZ', {{0}}, '-{days} days')"
        times = (f"{name} = {earlier.format(name)}" for name in ("started", "judged", "finished"))
        database.execute(f"UPDATE runs SET {', '.join(times)}")
