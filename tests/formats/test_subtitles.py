from pathlib import Path

import pytest

from sitesheaf.formats import ExtractionError, load

SPEECH = "High water is at six & rising.\n\nMoor by 10:30."
FILES = {
    "srt": """1
00:00:01,000 --> 00:00:02,000 X1:40
{\\an8}<i>High water
is at</i>

2
00:00:02,100 --> 00:00:03,000
six & rising.

3
00:00:09,000 --> 00:00:10,000
Moor by 10:30.
""",
    "vtt": """WEBVTT - Tides

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.000 align:start
<c.loud>High water</c> is at <00:02.000>six &amp; rising.

NOTE check this

closing
00:09.000 --> 00:10.000
Moor by 10:30.
""",
    "sbv": """0:00:01.000,0:00:03.000
High water is at[br]six & rising.

0:00:09.000,0:00:10.000
Moor by 10:30.
""",
    "ass": """[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:09.00,0:00:10.00,Default,,0,0,0,,Moor by 10:30.
Comment: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,Check this
Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,{\\i1}High water is at\\Nsix & rising.
""",
    "ttml": """<?xml version="1.0"?><tt xmlns="http://www.w3.org/ns/ttml"><body><div>
<p begin="00:00:01.000" end="00:00:03.000">High water is at<br/>six &amp; rising.</p>
<p begin="00:00:09.000" end="00:00:10.000">Moor by 10:30.</p></div></body></tt>""",
    "sub": "{25}{75}High water is at|six & rising.\n{225}{250}Moor by 10:30.\n",
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(("codec", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_every_format_gives_the_speech_even_without_a_name(kind, codec, line_end):
    document = load(FILES[kind].replace("\n", line_end).encode(codec))
    assert (document.type, document.content) == ("subtitles", SPEECH)


def vtt(*cues):
    timed = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{cue}" for n, cue in enumerate(cues))
    return "\n\n".join(["WEBVTT", *timed]).encode()


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["<v Ann>It is", "<v Ann>late.</v>", "<v.a Bo>Yes."], "Ann: It is late.\n\nBo: Yes."),
        (["- Late?\n- Yes."], "- Late?\n\n- Yes."),
        (["one", "one\ntwo", "two\nthree"], "one two three"),
        (["No.", "No."], "No. No."),
        (["満潮は", "六時です。"], "満潮は六時です。"),
        (["If a < b", "and b > 2", "2024"], "If a < b and b > 2 2024"),
    ],
    ids=["speakers", "dashes", "rolling", "said twice", "unspaced", "signs"],
)
def test_cues_become_paragraphs(cues, expected):
    assert load(vtt(*cues)).content == expected


def test_a_file_without_time_codes_names_its_fault():
    Path("a.srt").write_text("Just some words")
    with pytest.raises(ExtractionError, match="It has no time codes"):
        load("a.srt")


def test_a_template_that_starts_with_two_fields_is_text():
    text = "{0}{1}, your berth is ready.\nPay at the office."
    assert load(text.encode()).content == text
