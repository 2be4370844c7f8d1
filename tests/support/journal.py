"""A site of articles with bylines, the ways in which a server can spoil them, and a job board."""

from .handbook import prose
from .server import redirect

ARTICLES = [f"/articles/{letter}" for letter in "abcdefghijklmnopqrst"]


def title_of(path):
    return prose(path, 3).removesuffix(".")


def paragraphs(path, edition=1):
    return [f"<p>{prose((path, edition, number), 30)}</p>" for number in range(6)]


def framed(path, body):
    byline = (
        f"<p>By {prose((path, 'author'), 2)} Published on {len(path) + ord(path[-1]) % 9} May</p>"
    )
    return (
        f"<!doctype html><html><head><title>{title_of(path)}</title></head><body><main><article>"
        f"<h1>{title_of(path)}</h1>{byline}{body}"
    )


def whole(path, edition=1):
    return framed(path, "".join(paragraphs(path, edition))) + "</article></main></body></html>"


def front(paths, title="The journal"):
    items = "".join(f'<li><a href="{path}">{title_of(path)}</a></li>' for path in paths)
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><ul>{items}</ul></main>"


def journal(paths=ARTICLES):
    return {path: whole(path) for path in paths} | {"/": front(paths)}


def database_error(path):
    return framed(path, "<p>Error establishing a database connection. Please try again.</p>")


def named_notice(path):
    return framed(path, f"<p>The page “{title_of(path)}” cannot be shown at the moment.</p>")


def php_error(path):
    error = (
        "<b>Fatal error</b>: Uncaught PDOException: SQLSTATE[HY000] [2002] Connection refused in "
        "/var/www/lib/db.php:31 Stack trace: #0 {main} thrown in /var/www/lib/db.php on line 31"
    )
    return framed(path, "".join(paragraphs(path)[:3]) + error)


def cut_short(path):
    return whole(path)[: len(whole(path)) * 3 // 5].rstrip(" .</p>")


def teaser(path):
    return framed(path, f"{paragraphs(path)[0]}<p>Subscribe to go on reading this story.</p>")


SPOILERS = [database_error, named_notice, php_error, cut_short, teaser]

# What an advertisement shows once it has expired.
EXPIRIES = {
    "redirect": lambda path: redirect("/"),
    "notice": lambda path: framed(path, "<p>This position has been filled. Thank you.</p>"),
    "404": lambda path: None,
}
