"""Write small PDFs by hand, so that a test says exactly where each word is drawn."""

import zlib

_FONTS = {"regular": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def text_at(x, y, text, size=12, font="regular"):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def column(x, lines, top=700, **type_):
    """A command for each line."""
    return [text_at(x, top - 14 * row, line, **type_) for row, line in enumerate(lines)]


def rule(x0, y0, x1, y1):
    return f"{x0} {y0} m {x1} {y1} l S\n"


def page_object(index):
    """The reference to a page, for a bookmark."""
    return f"{5 + 2 * index} 0 R"


def pdf(*pages, info="", annotations="", catalog="", resources="", extra=(), packed=False):
    """Each page is a line of text, or drawing commands that end in a line break.

    The `extra` objects are numbered from 100.
    """
    streams = [page if page.endswith("\n") else text_at(72, 720, page) for page in pages]
    kids = " ".join(map(page_object, range(len(pages))))
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >>"
        for name, base in _FONTS.items()
    )
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< {fonts} >>",
        f"<< {info} >>",
    ]
    for index, stream in enumerate(streams):
        data = zlib.compress(stream.encode("cp1252")) if packed else stream.encode("cp1252")
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {6 + 2 * index} 0 R"
            f" /Resources << /Font 3 0 R {resources} >> /Annots [{annotations}] >>",
            f"<< /Length {len(data)} {'/Filter /FlateDecode ' * packed}>>\n"
            f"stream\n{data.decode('latin-1')}\nendstream",
        ]
    if extra:
        objects += [*["null"] * (99 - len(objects)), *extra]
    body, offsets = "%PDF-1.7\n", []
    for number, content in enumerate(objects, start=1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}"
        f"trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode("latin-1")
