"""Styles that carry meaning survive in plain text and in Markdown."""

import pytest

from sitesheaf.formats import load


def content(body, **options):
    return load(f"<!doctype html><meta charset=utf-8><body>{body}".encode(), **options).content


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("10<sup>4</sup> seeds, 10<sup>−<b>3</b></sup>", "10^4 seeds, 10^−3"),
        ("5 m<sup>2</sup> of H<sub>2</sub>SO<sub>4</sub><sup>2-</sup>", "5 m² of H₂SO₄²⁻"),
        ("2<sup>n+1</sup> and x<sub>i</sub><sup>2</sup>", "2^(n+1) and x_i²"),
        ("C<sub>n</sub>H<sub>2n</sub> and 101<sub>2</sub>", "C_(n)H_2n and 101_2"),
        ("2<sup>3</sup>5", "2^(3)5"),
        ("3<sup>1</sup>/<sub>2</sub> cups", "3¹/₂ cups"),
        ("the 21<sup>st</sup>, XIX<sup>e</sup>, M<sup>me</sup>", "the 21st, XIXe, Mme"),
        ("in 1990<sup>[4]</sup>, Acme<sup>®</sup>", "in 1990[4], Acme®"),
        ("as shown.<sup>1,2</sup> <sup>Small print</sup>", "as shown.¹,² Small print"),
        ("<sup>a</sup>Estimated", "a Estimated"),
        ("<del>20</del><ins>15</ins>", "~~20~~ 15"),
        ("was<s> £9 </s>£7, colo<del>u</del>r", "was ~~£9~~ £7, colo~~u~~r"),
    ],
)
def test_plain_text_keeps_the_meaning(body, expected):
    assert content(body) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("10<sup>4</sup> m<sup>2</sup>", "10^4 m²"),
        ("<del><b>a</b> b</del>, c", "~~**a** b~~, c"),
        ("<del>~5</del>", "~~\\~5~~"),
        ("so<sup><a href='https://example.com/#n'>1</a></sup>", "so[¹](https://example.com/#n)"),
    ],
)
def test_markdown_keeps_the_meaning(body, expected):
    assert content(body, format="markdown") == expected
