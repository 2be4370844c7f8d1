import json
from pathlib import Path

import pytest

from sitesheaf.formats import ExtractionError, load

PICTURE = "iVBORw0KGgo" * 40


def notebook(*cells):
    metadata = {"language_info": {"name": "python"}, "authors": [{"name": "Ann"}]}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}).encode()


def code(*outputs, source=""):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def shown(**forms):
    data = {name.replace("_", "/"): form for name, form in forms.items()}
    return {"output_type": "display_data", "data": data}


def stream(text):
    return {"output_type": "stream", "text": text}


def test_text_code_and_outputs():
    prose = ["# Tides\n", f"So $h_1 * 2$ ![chart](data:image/png;base64,{PICTURE})"]
    cells = (
        {"cell_type": "markdown", "source": prose},
        code(stream("6\n"), source=["if a:\n", " b"]),
    )
    document = load(notebook(*cells), format="markdown")
    assert document.content == "# Tides\n\nSo $h_1 * 2$\n\n```python\nif a:\n b\n```\n\n```\n6\n```"
    assert document.type == "notebook"
    assert (document.properties["title"], document.properties["author"]) == ("Tides", "Ann")


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        ([shown(image_png=PICTURE, text_plain="<Figure size 640x480 with 1 Axes>")], ""),
        ([shown(text_plain="[<matplotlib.lines.Line2D at 0x7f3a>]")], ""),
        ([shown(text_plain="<class 'int'>")], "<class 'int'>"),
        (
            [shown(text_html="<style>a{}</style><table><td>a<td>1<tr><td>b<td>2", text_plain="x")],
            "a\t1\nb\t2",
        ),
        ([shown(text_html="<script>draw()</script>", text_plain="<IPython.HTML object>")], ""),
        ([shown(text_latex=r"$\displaystyle x^{2}$", text_plain="x**2")], "$$x^{2}$$"),
        ([shown(application_json={"a": 1})], '{\n  "a": 1\n}'),
        ([stream("\x1b[32m 10%\r"), stream("100%\x1b[0m\r\n\x1b[?25hDone")], "100%\nDone"),
        ([stream(f"data:image/png;base64,{PICTURE}")], "data:image/png;base64,…"),
        ([stream("9" * 2000)], "9" * 2000),
        ([{"ename": "KeyError", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'a'"]}], "KeyError: 'a'"),
    ],
    ids="figure address value table script formula json progress encoded number error".split(),
)
def test_an_output(outputs, expected):
    assert load(notebook(code(*outputs))).content == expected


def test_format_3():
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Tides"]},
        {"cell_type": "code", "input": ["1 + 1"], "outputs": [{"text": ["2"]}, {"png": PICTURE}]},
    ]
    data = json.dumps({"metadata": {}, "nbformat": 3, "worksheets": [{"cells": cells}]})
    assert load(data.encode()).content == "Tides\n\n1 + 1\n\n2"


def test_other_json_with_cells_stays_json():
    assert load(b'{"cells": [{"id": 1}]}').type == "json"


@pytest.mark.parametrize(
    ("data", "cause"), [(b'{"cells": [', "not valid JSON"), (b"[1]", "no cells")]
)
def test_a_bad_notebook_names_its_fault(data, cause):
    Path("a.ipynb").write_bytes(data)
    with pytest.raises(ExtractionError, match=cause):
        load("a.ipynb")


def test_a_string_that_colab_shows():
    forms = {"text/plain": "'North'", "application/vnd.google.colaboratory.intrinsic+json": {}}
    assert (
        load(notebook(code({"output_type": "execute_result", "data": forms}))).content == "'North'"
    )
