"""Set tables on the pages of a small PDF, in ten-point type, and read them back."""

from .pdf import rule, text_at
from .typeset import blocks, lines

COLUMNS = (72, 200, 300, 400)


def row(y, cells, xs=COLUMNS, font="regular"):
    """The cells are parted by "|"."""
    placed = zip(xs, cells.split("|"), strict=False)
    return "".join(text_at(x, y, cell, 10, font) for x, cell in placed if cell)


def rows(top, texts, xs=COLUMNS, step=14, font="regular"):
    return "".join(row(top - step * at, cells, xs, font) for at, cells in enumerate(texts))


def titled(top, texts, xs=COLUMNS, step=14):
    """The first row is bold."""
    return row(top, texts[0], xs, "bold") + rows(top - step, texts[1:], xs, step)


def passage(top, texts, x=72, step=12):
    return lines(texts, top, x, step, size=10)


def rules(ys, left=68, right=360):
    return "".join(rule(left, y, right, y) for y in ys)


def grid(xs, ys):
    return rules(ys, xs[0], xs[-1]) + "".join(rule(x, ys[0], x, ys[-1]) for x in xs)


def read(*pages):
    """Return the blocks. A table is a list of its rows, written as `row` takes them."""
    return [_table(block) if block.startswith("|") else block for block in blocks(*pages)]


def _table(block):
    titles, _, *body = block.splitlines()
    return ["|".join(map(str.strip, line[1:-1].split("|"))) for line in (titles, *body)]
