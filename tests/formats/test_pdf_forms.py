"""Tick boxes, strikes, fields and notes in a PDF."""

import pytest

from sitesheaf.formats import load
from support.pdf import pdf, rule, text_at

QUESTION = (
    text_at(72, 700, "Hurt?", 10) + text_at(135, 700, "Yes", 10) + text_at(195, 700, "No", 10)
)


def words(*commands, **more):
    return " ".join(load(pdf("".join(commands), **more), format="markdown").content.split())


def square(x, y=699, side=9, paint="S"):
    return f"q {x} {y} {side} {side} re {paint} Q\n"


def ring(x, y=703.5, radius=4.5, paint="S"):
    r, k = radius, 0.55 * radius
    return (
        f"q 1 0 0 1 {x} {y} cm {r} 0 m {r} {k} {k} {r} 0 {r} c {-k} {r} {-r} {k} {-r} 0 c"
        f" {-r} {-k} {-k} {-r} 0 {-r} c {k} {-r} {r} {-k} {r} 0 c {paint} Q\n"
    )


def form(*fields):
    listed = " ".join(f"{100 + index} 0 R" for index in range(len(fields)))
    catalog = f"/AcroForm << /Fields [{listed}] /DR << /Font 3 0 R >> >>"
    return {"annotations": listed, "catalog": catalog, "extra": fields}


@pytest.mark.parametrize("flags", [0, 32768], ids=["tick boxes", "radio buttons"])
@pytest.mark.parametrize("under", ["", square(120) + square(180)], ids=["bare", "over squares"])
def test_a_field_shows_whether_it_is_chosen(flags, under):
    fields = [
        f"<< /Subtype /Widget /FT /Btn /Ff {flags} /T (f{x}) /AS /{state} /V /{state} /F 4"
        f" /Rect [{x} 699 {x + 9} 708] >>"
        for x, state in ((120, "Off"), (180, "On"))
    ]
    assert words(QUESTION, under, **form(*fields)) == "Hurt? [ ] Yes [x] No"


@pytest.mark.parametrize(
    "mark",
    [
        rule(180, 699, 189, 708) + rule(180, 708, 189, 699),
        "181 703 m 184 700 l 190 710 l S\n",
        square(182, 701, 5, "f"),
        text_at(181, 700, "X", 10),
    ],
    ids=["cross", "tick", "block", "letter"],
)
def test_a_drawn_box_shows_whether_it_is_ticked(mark):
    assert words(QUESTION, square(120), square(180), mark) == "Hurt? [ ] Yes [x] No"


def test_a_drawn_radio_button_shows_whether_it_is_chosen():
    assert (
        words(QUESTION, ring(125), ring(185), ring(125, radius=2, paint="f"))
        == "Hurt? [x] Yes [ ] No"
    )


def test_each_box_of_a_list_starts_a_line():
    rows = [square(72, y - 1) + text_at(86, y, "take it", 10) for y in (700, 688)]
    assert load(pdf("".join(rows))).content == "[ ] take it\n\n[ ] take it"


@pytest.mark.parametrize(
    "drawn",
    [
        square(120) + "1 0 0 rg " + square(180, paint="B") + "0 g\n",
        square(114) + square(123),
        square(102, 690, 25),
        "120 699 12 8 re S\n",
        ring(125) + ring(185),
        square(120) + rule(105, 703, 133, 703),
        "".join(square(20 + 14 * x, 100 + 14 * y) for x in range(20) for y in range(20)),
    ],
    ids=["legend", "comb", "frame", "oblong", "rings", "marker on a line", "plot"],
)
def test_other_shapes_are_no_boxes(drawn):
    assert "[" not in words(QUESTION, drawn)


def test_a_bullet_is_no_box():
    assert words(square(72, 702, 7), text_at(90, 700, "Large", 20)).count("[") == 0


# At 10 points, "4000" reaches from 92 to 114.3.
PRICES = text_at(72, 700, "Fee 4000 5500", 10)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ((92, 702.5, 114, 702.5), "Fee ~~4000~~ 5500"),
        ((92, 699, 114, 699), "Fee 4000 5500"),
        ((92, 708, 114, 708), "Fee 4000 5500"),
        ((40, 703, 300, 703), "Fee 4000 5500"),
    ],
    ids=["struck", "underlined", "overlined", "a chart's grid"],
)
def test_a_line_through_words_strikes_them(line, expected):
    assert words(PRICES, rule(*line)) == expected


def test_a_strike_may_end_inside_a_word():
    assert words(text_at(72, 700, "40005500", 10), rule(72, 703, 94.2, 703)) == "~~4000~~ 5500"


def test_a_strike_out_annotation_strikes():
    note = "<< /Subtype /StrikeOut /QuadPoints [91 708 115 708 91 698 115 698] >>"
    assert words(PRICES, annotations=note) == "Fee ~~4000~~ 5500"


def typed_note(flags):
    stream = text_at(2, 5, "Noted")
    return {
        "annotations": f"<< /Subtype /FreeText /F {flags} /Rect [72 600 172 620]"
        " /AP << /N 100 0 R >> >> << /Subtype /Link /Rect [70 715 110 735]"
        " /A << /S /URI /URI (https://example.org/a) >> >>",
        "extra": [
            f"<< /Subtype /Form /BBox [0 0 100 20] /Resources << /Font 3 0 R >>"
            f" /Length {len(stream)} >>\nstream\n{stream}\nendstream"
        ],
    }


def test_a_page_with_a_note_keeps_its_link():
    assert words("Fees", **typed_note(4)) == "[Fees](https://example.org/a) Noted"


def test_a_note_that_is_not_shown_is_left_out():
    assert words("Fees", **typed_note(4 + 32)) == "[Fees](https://example.org/a)"


def test_a_page_with_a_note_keeps_the_box_and_fonts_that_it_inherits():
    data = pdf(text_at(700, 700, "£480"), **typed_note(4))
    own = b"/MediaBox [0 0 612 792] /Contents 6 0 R /Resources << /Font 3 0 R  >>"
    shared = b"/Count 1 /MediaBox [0 0 842 792] /Resources << /Font 3 0 R >>"
    assert own in data
    data = data.replace(own, b"/Contents 6 0 R").replace(b"/Count 1", shared)
    assert load(data).content.split() == ["£480", "Noted"]
