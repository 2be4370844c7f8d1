import turbohtml
from ada_url import join_url
from hypothesis import given
from hypothesis import strategies as st

from sitesheaf.formats.html.page import Page


@given(
    st.sampled_from(["http://a.b", "https://me@a.b:8/c/d/e?f#g", "file:///c/d.html"]),
    st.sampled_from(["", "/", "../", "../../../", "http://A.b:80/", "//c.d/"]),
    st.lists(st.sampled_from(["a", "B.html", "/c", "/.", "/..", "~", "?", "#", " "]), max_size=5),
)
def test_a_reference_leads_where_it_does_in_a_browser(base, start, rest):
    reference = start + "".join(["x", *rest])
    assert Page(turbohtml.parse(""), base).absolute(reference) == join_url(base, reference)
