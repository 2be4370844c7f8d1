"""A harvest never does anything to the site."""

from pathlib import Path

import pytest

from support.command import crawl
from support.pdf import pdf
from support.server import Reply, page, redirect

TOKEN = "9f86d081884c7d659a2feaa0c55ad015"
SIGNED_IN = {"headers": '{"Cookie": "session=1"}'}
ACTING = {
    "/logout": "",
    "/posts/1/delete": "",
    f"/x?csrf_token={TOKEN}": "",
    "/posts/2": 'data-method="delete"',
    "/tidy/3": "onclick=\"return confirm('Sure?')\"",
    "/htmx/4": 'hx-post="/htmx/4"',
}
CONTENT = ["/posts/1", "/help/how-to-log-out", f"/report.pdf?token={TOKEN[::-1]}"]


@pytest.fixture
def site(serve):
    links = "".join(f'<a href="{url}" {more}>Go</a> ' for url, more in ACTING.items())
    links += '<a href="/posts/1" data-method="delete">X</a> <a href="/x.php?k=5">Löschen</a>'
    routes = {
        "/": page(f"Start {links}", *CONTENT, "/reference/delete", "/detour"),
        "/detour": redirect("/?action=logout"),
        "/sitemap.xml": Reply("<urlset><url><loc>/cart/add/7</loc></url></urlset>"),
        "/reference/delete": page("The DELETE statement"),
        "/posts/1": page("A post"),
        CONTENT[1]: page("Press the button"),
        CONTENT[2]: Reply(pdf("Report"), type="application/pdf"),
    }
    return serve(routes)


def asked(site):
    return set(site.paths) - {"/", "/robots.txt", "/sitemap.xml", "/detour"}


def test_no_link_that_acts_is_requested_or_kept(site):
    done = crawl("harvest", url=site.url(), state="state")
    assert asked(site) == {*CONTENT, "/reference/delete"}
    assert set(done.by_path) == {"/", *asked(site)}
    assert "links that act" in done.stderr
    kept = b"".join(file.read_bytes() for file in Path("state").iterdir())
    assert TOKEN not in done.stdout + done.stderr + kept.decode("latin-1")


def test_a_signed_in_harvest_leaves_and_names_what_could_be_either(site):
    done = crawl("harvest", url=site.url(), **SIGNED_IN)
    assert asked(site) == set(CONTENT)
    assert site.url("/reference/delete") in done.stderr


def test_a_url_that_the_user_names_is_requested(site):
    done = crawl("harvest", urls=[site.url(), site.url("/reference/delete")], **SIGNED_IN)
    assert done.by_path["/reference/delete"]["content"] == "The DELETE statement"
