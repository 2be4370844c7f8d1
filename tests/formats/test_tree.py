import re

import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats.html.tree import ClassIndex, class_names

PATTERNS = [
    r"(?:old|was)-?price",
    r"(?i).*(?:copy|clip)(?:board)?.*",
    r"[a-z]+-(?:x|)",
    r"tabs?|\w*-bar",
]
PIECES = "old was - price Copy copy clip board x tab s bar İ".split()
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)


@given(
    st.sampled_from(PATTERNS).map(re.compile), st.lists(st.lists(names, max_size=3), max_size=30)
)
def test_the_shortcut_finds_every_element_whose_class_matches(pattern, classes):
    tree = turbohtml.parse("".join(f"<p class='{' '.join(each)}'>text</p>" for each in classes))
    expected = [p for p in tree.select("p") if any(map(pattern.fullmatch, class_names(p)))]
    assert ClassIndex(tree).matching(pattern) == expected


def test_the_index_leaves_out_what_was_removed_after_it_was_made():
    tree = turbohtml.parse("<p class='a b'>1</p><div><p class=b>2</p></div><p class=a>3</p>")
    index = ClassIndex(tree)
    tree.remove("div")
    assert [each.text for each in index.named(["b", "a"])] == ["1", "3"]
