"""Seeded nights of edits, deletions, outages and kills, against a model of the site."""

import itertools
import random
import threading

import pytest

from support.changing import harvest
from support.command import crawl_words, sitesheaf, start, wait_until
from support.handbook import (
    NAMES,
    article,
    bot_check,
    everywhere,
    maintenance,
    prose,
    sign_in,
    wall,
)
from support.server import Reply, page, redirect

NIGHTS = 12


class Model:
    def __init__(self, dice):
        self.dice = dice
        self.editions = dict.fromkeys(NAMES, 1)
        self.numbers = itertools.count(100)

    def live_a_day(self):
        for _ in range(self.dice.randrange(3)):
            self.editions[self.dice.choice(list(self.editions))] += 1
        if self.dice.random() < 0.5:
            del self.editions[self.dice.choice(list(self.editions))]
        if self.dice.random() < 0.5:
            self.editions[f"/new-{next(self.numbers)}"] = 1

    def routes(self):
        routes = {name: article(name, edition) for name, edition in self.editions.items()}
        return routes | {"/": article("/", 1, *self.editions)}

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

    def texts(self, site):
        editions = self.editions | {"/": 1}
        return {site.url(name): prose((name[-7:], edition)) for name, edition in editions.items()}


class Index:
    """It is fed by `export --since` alone."""

    def __init__(self):
        self.texts, self.run = {}, 0

    def catch_up(self):
        done = sitesheaf("export", "state", "--since", self.run)
        assert done.status == 0, done.stderr
        for record in done.items:
            self.run = max(self.run, record["run"])
            if record["change"] == "removed":
                self.texts.pop(record["source"], None)
            else:
                self.texts[record["source"]] = record["content"]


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
    ever_said = set(model.texts(site).values())
    for _ in range(NIGHTS):
        model.live_a_day()
        ever_said |= set(model.texts(site).values())
        is_healthy, is_killed = dice.random() < 0.55, dice.random() < 0.3
        site.routes = model.routes() if is_healthy else model.outage()
        if is_killed:
            kill_midway(site, dice.randrange(1, 22))
        else:
            done = harvest(site)
            # These nights are seconds apart, so a killed one is resumed with what it had read.
            if is_healthy and "Resumed" in done.stderr:
                done = harvest(site)
            assert done.status == (0 if is_healthy else 1), done.stderr
        if is_healthy and not is_killed:
            index.catch_up()
            assert index.texts == model.texts(site)
        elif dice.random() < 0.5:
            index.catch_up()
        assert set(index.texts.values()) <= ever_said
