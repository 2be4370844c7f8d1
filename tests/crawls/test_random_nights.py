"""Seeded nights of edits, turnover, outages, partial losses and kills, against a model."""

import itertools
import random
import re
import threading

import pytest

import sitesheaf as library
from support.changing import harvest
from support.command import crawl_words, sitesheaf, start, wait_until
from support.handbook import bot_check, everywhere, let_days_pass, maintenance, sign_in, wall
from support.journal import ARTICLES, EXPIRIES, SPOILERS, front, paragraphs, whole
from support.server import Reply, page, redirect

NIGHTS = 12


class Model:
    def __init__(self, dice):
        self.dice = dice
        self.editions = dict.fromkeys(ARTICLES, 1)
        self.expired = {}
        self.numbers = itertools.count(100)

    def live_a_day(self):
        dice = self.dice
        for _ in range(dice.randrange(3)):
            self.editions[dice.choice(list(self.editions))] += 1
        expiry = EXPIRIES[dice.choice(["redirect", "404"])]
        for name in dice.sample(list(self.editions), dice.choice([0, 0, 1, 3, 8])):
            del self.editions[name]
            self.expired[name] = expiry(name)
            self.editions[f"/articles/{next(self.numbers)}"] = 1

    def routes(self):
        routes = {name: whole(name, edition) for name, edition in self.editions.items()}
        return self.expired | routes | {"/": front(self.editions)}

    def partial_loss(self, stored):
        """Some of the pages that the corpus has as they are lose their text."""
        known = [name for name in self.editions if self.editions[name] == 1 and name in stored]
        spoil = self.dice.choice(SPOILERS)
        spoilt = self.dice.sample(known, min(len(known), self.dice.choice([4, 12])))
        return self.routes() | {name: spoil(name) for name in spoilt if len(spoilt) > 3}

    def outage(self):
        home = {"/": self.routes()["/"]}
        return self.dice.choice(
            [
                everywhere(maintenance),
                everywhere(bot_check),
                everywhere(Reply(status=503)),
                everywhere(redirect("/")) | home,
                wall("/login", sign_in()),
                home,
                {},
                {"/": page("For sale", "/offer"), "/offer": page("Buy this domain")},
            ]
        )

    def endings(self):
        """By path, the last paragraph, which only a whole text has."""
        return {
            name: paragraphs(name, edition)[-1][3:-4] for name, edition in self.editions.items()
        }


class Index:
    """It is fed by `export --since` alone."""

    def __init__(self):
        self.endings, self.cursor = {}, 0

    def catch_up(self):
        done = sitesheaf("export", "state", "--since", self.cursor)
        assert done.status == 0, done.stderr
        self.cursor = re.search(r"after run (\d+)", done.stderr)[1]
        for path, record in done.by_path.items():
            if record["change"] == "removed":
                self.endings.pop(path, None)
            elif path != "/":
                self.endings[path] = record["content"].rpartition("\n")[2]


def stored(**when):
    """The corpus, but for `change`, which a run repeats if the one before was killed."""
    return [
        (each.source, each.content, each.properties, each.error, each.run)
        for each in library.records("state", **when)
    ]


def kill_midway(site, requests):
    """The site stalls after so many requests, so the kill always comes at the same point."""
    routes, asked, release = site.routes, itertools.count(1), threading.Event()
    stalled = threading.Event()

    def answer(seen):
        if next(asked) > requests:
            stalled.set()
            release.wait(60)
        route = routes.get(seen.path, routes.get("*"))
        return route(seen) if callable(route) else route

    site.routes = {"*": answer}
    process = start(
        *crawl_words("harvest", "-O", "out.jsonl", url=site.url(), state="state", retries=0)
    )
    wait_until(lambda: stalled.is_set() or process.poll() is not None)
    process.kill()
    process.wait()
    release.set()


@pytest.mark.parametrize("seed", range(3))
def test_an_index_follows_the_site_and_never_holds_an_outage(serve, seed):
    dice = random.Random(seed)
    model, index = Model(dice), Index()
    site = serve(model.routes())
    harvest(site)
    ever_said, corpora, was_healthy = set(model.endings().values()), {1: stored()}, True
    for _ in range(NIGHTS):
        index.catch_up()
        assert set(index.endings.values()) <= ever_said
        corpora[index.cursor] = stored()
        last_night = model.endings()
        model.live_a_day()
        ever_said |= set(model.endings().values())
        let_days_pass(1)
        is_healthy, is_killed = dice.random() < 0.55, dice.random() < 0.25
        # A loss that two days in a row see may be accepted.
        is_partial = not is_healthy and was_healthy and dice.random() < 0.5
        site.routes = model.routes() if is_healthy else model.outage()
        if is_partial:
            site.routes = model.partial_loss(index.endings)
        if is_killed:
            kill_midway(site, dice.randrange(1, 22))
        else:
            done = harvest(site)
            # These nights are seconds apart, so a killed one is resumed with what it had read.
            if is_healthy and "Resumed" in done.stderr:
                index.catch_up()
                done = harvest(site)
            assert is_partial or done.status == (0 if is_healthy else 1), done.stderr
        if is_healthy and not is_killed:
            index.catch_up()
            assert index.endings.items() >= model.endings().items()
            if was_healthy:
                assert index.endings.keys() <= model.endings().keys() | last_night.keys()
        was_healthy = is_healthy and not is_killed
    for run, corpus in corpora.items():
        assert stored(at=run) == corpus
