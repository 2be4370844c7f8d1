"""Pages of a tracker and of a forum that no profile knows."""

MENU = '<div class="menu"><a href="/">Home</a> <a href="/all">All</a> <a href="/new">New</a></div>'
DIALOG = """<div class="ui modal"><div class="header">Delete branch</div>
<p>Deleting a branch is
permanent. It may continue to exist for a while, but it cannot be undone. Continue?</p></div>"""


def post(author, stamp, text, name="entry"):
    return f"""<div class="{name}"><div class="top"><div class="face">{author[0]}</div>
    <div class="who"><a href="/users/{author}">{author}</a></div><div class="when">{stamp}</div>
    </div><div class="words"><p>{text}</p></div>
    <div class="actions"><a href="/quote">Quote</a> <button>Like</button></div></div>"""


def thread(title, *posts):
    return f"""<!doctype html><meta charset=utf-8><title>{title} - Harbour talk</title>
    {MENU}<div id="page"><h1>{title} <a class="topic_edit" href="/edit">edit</a></h1>
    <div class="entries">{"".join(posts)}</div></div>{DIALOG}"""


def issue(number, title, state, stamp, *posts, labels=("bug",)):
    links = "".join(f'<a href="/all?label={label}">{label}</a>' for label in labels)
    return f"""<!doctype html><meta charset=utf-8><title>{title} #{number} - Cranes - Forge</title>
    <meta property="og:site_name" content="Forge"><meta property="og:title" content="Cranes">
    <meta name="author" content="harbour"><meta name="keywords" content="git, forge">
    {MENU}<div id="page"><div class="head"><h1>{title} #{number}</h1><button>Edit</button>
    <div class="state">{state}</div>
    <div>opened by <a href="/users/ann">ann</a> <span>{stamp}</span></div></div>
    <div class="entries">{"".join(posts)}</div>
    <form method="post"><p>Write a comment, and be kind to the people who read it.</p>
    <textarea></textarea></form>
    <div class="side"><div class="labels">{links}</div><p>No dependencies set.</p></div>
    </div>{DIALOG}"""
