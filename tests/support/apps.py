"""Pages whose text comes from their scripts, and what those load."""

from .server import Reply


def app(script, body=""):
    return (
        f'<!doctype html><html><body><div id="app"></div>{body}<script type="module">'
        f'const app = document.getElementById("app"); {script}</script></body></html>'
    )


def data(text, **headers):
    return Reply(text, type="text/plain", headers={"Access-Control-Allow-Origin": "*", **headers})


def script(code):
    return Reply(code, type="text/javascript")
