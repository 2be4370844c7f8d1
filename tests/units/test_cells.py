from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from sitesheaf.crawler.deliver.feeds.xlsx import CELL_LIMIT, split_text


@given(st.text("a😀\x01_x0", min_size=1, max_size=8), st.integers(1, 12_000))
def test_split_text_fits_cells_and_loses_nothing(pattern, repeats):
    pieces = split_text(pattern * repeats)
    assert all(len(piece.encode("utf-16-le")) <= 2 * CELL_LIMIT for piece in pieces)
    assert "".join(map(unescape, pieces)) == pattern * repeats
