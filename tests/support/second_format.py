"""The site that `samples/state-2` is a harvest of, on its second night."""

from .changing import validated
from .server import Reply, page, redirect


def document(text, media_type):
    def answer(seen):
        is_same = seen.headers["If-None-Match"] == '"1"'
        body, status = ("", 304) if is_same else (text, 200)
        return Reply(body, status, type=media_type, headers={"ETag": '"1"'})

    return answer


def routes():
    pages = {
        "/same": validated(page("About same")),
        "/same?copy=1": validated(page("About same")),
        "/edited": validated(page("New words")),
        "/added": validated(page("Added")),
        "/moved": redirect("/new-address"),
        "/fees.csv": document("boat,fee\nsmall,12\n", "text/csv"),
        "/notes.txt": document("Moor along the north quay.", "text/plain"),
        "/down": Reply(status=500),
        "/deleted": None,
        "/private": page('<form><input name="user"><input type="password" name="key"></form>'),
    }
    return pages | {
        "/": validated(page("Start", *pages)),
        "/new-address": validated(page("About moving")),
    }
