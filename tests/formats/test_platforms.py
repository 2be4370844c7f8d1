"""Wikis, blogs and manuals, in the markup that their software writes, cut down to its frame."""

import pytest

from sitesheaf.formats import load

ARTICLE = """<p>Backups run every night at two. They were moved on 3 March 2019 by Ada Lovelace.</p>
<h2>How to do it{edit}</h2><ol><li>Open a ticket.<li>Run the check.</ol>
<pre>handbook check</pre><table><tr><th>Step<th>Days<tr><td>Request<td>2</table>"""
CONTENTS = '<h2>Contents</h2><ul><li><a href="#how">How to do it</a></ul>'
EXPECTED = load(
    f"<!doctype html><h1>Backups</h1>{ARTICLE.format(edit='')}".encode(), format="markdown"
).content


def mediawiki(user="", changed="This page was last edited on 9 March 2024, at 14:05."):
    edit = '<span class="mw-editsection">[<a href="?action=edit&section=1">edit</a>]</span>'
    patrol = '<div class="patrollink">[<a href="?action=markpatrolled">Mark as patrolled</a>]</div>'
    return f"""<title>Backups - Team Wiki</title><div id="content" role="main">
    <h1 id="firstHeading">Backups</h1><div id="siteSub">From Team Wiki</div>
    <a class="mw-jump-link" href="#mw-head">Jump to navigation</a>
    <div id="mw-content-text"><div class="mw-parser-output"><div id="toc">{CONTENTS}</div>
    {ARTICLE.format(edit=edit * bool(user))}</div>{patrol * bool(user)}
    <div class="printfooter">Retrieved from "<a href="?oldid=16">?oldid=16</a>"</div></div>
    <div id="mw-normal-catlinks"><a href="/Categories">Category</a>:
    <ul><li><a href="/Category:Operations">Operations</a></ul></div></div>
    <ul><li id="pt-userpage"><a class="username" href="/User">{user}</a></ul>
    <ul id="footer-info"><li id="footer-info-lastmod">{changed}</ul>"""


def dokuwiki(user=""):
    edit = '<div class="secedit"><form method="post"><button>Edit</button></form></div>'
    return f"""<title>operations:backups [Team Wiki]</title><div class="site dokuwiki">
    <meta name="keywords" content="Operations">
    <header><h1 class="logo">Team Wiki</h1>{user}</header>
    <main><div class="pageId">operations:backups</div><div class="page group">
    <div id="dw__toc">{CONTENTS}</div><h1>Backups</h1>{ARTICLE.format(edit="")}{edit * bool(user)}
    </div><div class="docInfo">backups.txt · Last modified: 2024/03/09 14:05</div></main>"""


def material(user=""):
    permalink = '<a class="headerlink" href="#how">link</a>'
    return f"""<title>Backups - Team Docs</title><header>Team Docs {user}</header>
    <main><nav>{CONTENTS}</nav><article class="md-content__inner md-typeset">
    <nav class="md-tags"><a class="md-tag" href="/tags">Operations</a></nav>
    <a class="md-content__button" href="/edit/backups.md">Edit this page</a>
    <h1>Backups</h1>{ARTICLE.format(edit=permalink)}<aside class="md-source-file">
    <span class="md-source-file__fact">March 9, 2024 2:05 pm</span></aside></article></main>"""


def wordpress(user=""):
    bar = (
        f'<div id="wpadminbar"><ul><li>Howdy, <a class="username">{user}</a><li>Log Out</ul></div>'
    )
    edit = '<span class="edit-link"><a class="post-edit-link" href="/post.php">Edit</a></span>'
    form = f"Logged in as {user}. Log out?" if user else "Your address will not be published."
    return f"""<title>Backups – Team Blog</title>
    <body class="single single-post {"logged-in admin-bar" * bool(user)}">{bar * bool(user)}
    <header id="masthead"><p class="site-title"><a href="/">Team Blog</a></header>
    <main><article class="post hentry"><header><h1 class="entry-title">Backups</h1></header>
    <div class="entry-content">{ARTICLE.format(edit="")}</div><footer class="entry-footer">
    <time class="entry-date published" datetime="2024-01-15T09:00:00+00:00">January 15, 2024</time>
    <time class="updated" datetime="2024-03-09T14:05:00+00:00">March 9, 2024</time>
    {edit * bool(user)} <a href="/category/operations/" rel="category tag">Operations</a></footer>
    </article><div id="comments" class="comments-area"><div id="respond" class="comment-respond">
    <h2>Leave a comment</h2><form><p>{form}</form></div></div></main>
    <aside class="widget-area"><a rel="tag" href="/tag/other">Other</a></aside>"""


def read(page):
    return load(
        f"<!doctype html><meta charset=utf-8>{page}".encode(), keep="main", format="markdown"
    )


@pytest.mark.parametrize("user", ["", "Grace Hopper"], ids=["visitor", "signed in"])
@pytest.mark.parametrize("platform", [mediawiki, dokuwiki, material, wordpress])
def test_an_article_has_its_title_its_text_its_properties_and_no_furniture(platform, user):
    document = read(platform(user))
    assert document.content == EXPECTED
    assert document.properties["title"] == "Backups"
    assert document.properties["keywords"] == ["Operations"]
    assert document.modified_at == "2024-03-09T14:05:00+00:00"
    assert user not in document.properties["author"] or not user


@pytest.mark.parametrize("platform", [mediawiki, dokuwiki])
def test_names_and_dates_in_a_wikis_text_are_no_byline(platform):
    properties = read(platform()).properties
    assert (properties["author"], properties["publish_at"]) == ("", 0)


@pytest.mark.parametrize(
    "changed",
    [
        "Diese Seite wurde zuletzt am 9. März 2024 um 14:05 Uhr bearbeitet.",
        "Esta página se editó por última vez el 9 mar 2024 a las 14:05.",
        "Esta página foi editada pela última vez em 9 de março de 2024, às 14h05min.",
        "Эта страница в последний раз была отредактирована 9 марта 2024 года в 14:05.",
        "此页面最后编辑于2024年3月9日 (星期六) 14:05。",
        "이 문서는 2024년 3월 9일 (토) 14:05에 마지막으로 편집되었습니다.",
    ],
)
def test_a_wiki_says_when_it_changed_in_its_own_language(changed):
    assert read(mediawiki(changed=changed)).modified_at == "2024-03-09T14:05:00+00:00"


def test_a_wiki_page_without_a_heading_is_titled_by_its_name():
    properties = read(dokuwiki().replace("<h1>Backups</h1>", "")).properties
    assert (properties["title"], properties["site_name"]) == ("operations:backups", "Team Wiki")


def test_a_front_page_laid_out_around_an_empty_article_keeps_its_text():
    text = "Widget moves files between machines, and checks every block on the way."
    page = f'<main><p>{text}</p><article class="md-content__inner"><h1>Home</h1></article></main>'
    assert text in read(page).content


def test_a_date_in_a_short_post_is_not_its_date_of_publication():
    page = """<article class="post status-publish"><h1>Gala</h1><p>It is on 3 March 2025.</p>
    <time class="published" datetime="2024-01-15T09:00:00+00:00">Monday</time></article>"""
    assert read(page).properties["publish_at"] == 1705309200
