"""A harvest follows a PDF's links by the rules for a page's."""

from pathlib import Path

from support.command import crawl
from support.pdf import pdf, text_at
from support.server import Reply, page

TOKEN = "a1b29f86d081884c7d659a2feaa0c55ad015"


def document(text):
    return Reply(pdf(text), type="application/pdf")


def linking(actions):
    """A PDF with a line for each label, which is a link with that action."""
    lines = annotations = ""
    for row, (label, action) in enumerate(actions.items()):
        y = 700 - 30 * row
        lines += text_at(72, y, label)
        annotations += f"<< /Subtype /Link /Rect [70 {y - 3} 300 {y + 12}] /A << {action} >> >>"
    return Reply(pdf(lines, annotations=annotations), type="application/pdf")


def uri(address):
    return f"/S /URI /URI ({address})"


def asked(site):
    return {path for path in site.paths if "sitemap" not in path} - {"/robots.txt", "/docs/"}


def test_links_to_documents_in_scope_are_followed(serve):
    routes = {"/docs/": page("Start", "/docs/index.pdf")}
    wanted = ["/docs/fees.pdf", "/docs/sub/tides.pdf", "/docs/annex.pdf"]
    site = serve(routes | {path: document(f"Text of {path}") for path in wanted})
    site.routes["/docs/index.pdf"] = linking(
        {
            "Fees": uri(site.url("/docs/fees.pdf#page=2")),
            "Tides": uri("sub/tides.pdf"),
            "Annex": "/S /GoToR /F (annex.pdf) /D [0 /Fit]",
            "Shop": uri(site.url("/shop/index.html")),
            "Write": uri("mailto:office@example.org"),
            "Leave": uri(site.url("/docs/?action=logout")),
            "Tidy": uri(site.url("/docs/posts/1/delete")),
            "Delete": uri(site.url("/docs/x.php?k=5")),
        }
    )
    done = crawl("harvest", url=site.url("/docs/"))
    assert asked(site) == {"/docs/index.pdf", *wanted}
    assert {item["content"] for item in done.items} >= {f"Text of {path}" for path in wanted}


def test_a_secret_in_a_link_is_used_and_not_kept(serve):
    secret = f"/docs/fees.pdf?token={TOKEN}"
    site = serve({"/docs/": page("Start", "/docs/index.pdf"), secret: document("Ten pounds")})
    site.routes["/docs/index.pdf"] = linking({"Fees": uri(f"{site.url(secret)}#page=2")})
    done = crawl("harvest", "-L", "DEBUG", url=site.url("/docs/"), state="state", format="markdown")
    assert "Ten pounds" in [item["content"] for item in done.items]
    kept = "".join(file.read_bytes().decode("latin-1") for file in Path("state").iterdir())
    assert TOKEN not in kept + done.stderr + str(done.items)
