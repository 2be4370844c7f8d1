"""An age gives way to the real date, and never makes a text another."""

import pytest

from sitesheaf.corpus.similarity import record_digest
from sitesheaf.formats import load

AGES = [
    *("5 minutes ago", "an hour ago", "about 6 hours ago", "2 years, 8 months ago", "3d ago"),
    *("less than a minute ago", "a few seconds ago", "just now", "Yesterday at 5:04 PM", "today"),
    *("vor 2 Stunden", "vor einer Minute", "vor etwa einem Jahr", "Gestern, 17:04", "gerade eben"),
    *("il y a 3 jours", "il y a environ une heure", "il y a moins d'une minute", "hier à 17h04"),
    *("hace 5 minutos", "hace más de 1 año", "2 ore fa", "un'ora fa", "há 3 dias", "2 meses atrás"),
    *("5 minuten geleden", "een uur geleden", "för 3 dagar sedan", "2 godziny temu", "minutę temu"),
    *("5 минут назад", "около 2 часов назад", "вчера в 17:04", "3 gün önce", "bir saat önce"),
    *("5分钟前", "3 个月前", "刚刚", "昨天 17:04", "2時間前", "1ヶ月前", "3일 전", "2시간 전"),
]


def digest(text):
    return record_digest(text, {"title": "Cranes"})


@pytest.mark.parametrize("age", AGES)
def test_an_age_is_no_change_but_an_edit_beside_it_is(age):
    assert digest(f"Ann · {age}\n\nIt works.") == digest("Ann · 9 days ago\n\nIt works.")
    assert digest(f"Ann · {age}\n\nIt fails.") != digest(f"Ann · {age}\n\nIt works.")
    assert digest(f"Bob · {age}") != digest(f"Ann · {age}")


def test_an_age_may_be_partly_a_link_whose_target_still_counts():
    line = "Added [{}](https://a.test/{}) ago.".format
    assert digest(line("5 minutes", 1)) == digest(line("about 2 hours", 1))
    assert digest(line("5 minutes", 1)) != digest(line("5 minutes", 2))


@pytest.mark.parametrize(
    "line",
    [
        "This topic has 3 replies, 2 voices, and was last updated {} by ann.",
        "Ann opened this issue {} · 3 comments · Fixed by #12 in the main branch",
        "Von Ann {} aktualisiert.",
        "ann, {}: the pump is mended.",
    ],
)
@pytest.mark.parametrize("age", ["yesterday", "four days ago", "5\u202fhours ago"])
def test_an_age_in_a_report_of_an_event_is_no_change(line, age):
    assert digest(line.format(age)) == digest(line.format("9 days ago"))


@pytest.mark.parametrize(
    "text",
    [
        "The mast is {}m tall.",
        "Depth\t{}m",
        "{}m",
        "It ships in {} days.",
        "Boil it for {} minutes.",
        "Reply {} · 2 days ago",
        "Refunds are not given for orders that were placed more than {} days ago.",
        "We updated the prices {} days ago.",
        "Backups created {} days ago are deleted.",
        "Tickets closed over {} months ago are archived by the nightly job",
        "The glacier melted {} years ago, and the lake formed.",
        "Bestellungen, die vor {} Tagen aufgegeben wurden, gelten.",
        "Il y a {} jours de congé par an.",
        "The office closes today at {}:00 because of the storm.",
        "| Archive | older than {} days ago |",
        "Use `{} days ago` as the value",
        "git log --since='{} weeks ago'",
        "请在3月{}日前提交",
        "请在活动开始{}天前提交申请。",
        "Başvurular, toplantının yapılacağı tarihten en az {} gün önce teslim edilmelidir.",
    ],
)
def test_a_length_a_deadline_or_a_sentences_own_time_is_no_age(text):
    assert digest(text.format(9)) != digest(text.format(12))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<time datetime="2026-03-09T12:00:00Z">5 minutes ago</time>', "2026-03-09"),
        ('<time datetime="2026-03-09T12:00+01:00">heute</time>', "2026-03-09"),
        ('<relative-time datetime="2026-03-09T12:00Z"></relative-time>', "2026-03-09"),
        ('<span data-time="1773057600000">9m</span>', "2026-03-09"),
        ('<span title="March 9, 2026, noon">9 Mar</span>', "March 9, 2026"),
        ('By Ann <a title="9.3.2026 12:00">about 2\n hours</a> ago.', "By Ann 9.3.2026."),
        ('Von Ann vor <a title="9.3.2026 12:00">2 Stunden</a>.', "Von Ann 9.3.2026."),
        ('<a title="See timeline at 03/09/26 12:00">Edited 1 day ago</a>', "Edited 03/09/26"),
        ('On <time datetime="2026-03-09">9 March 2026</time>', "On 9 March 2026"),
        ('On <time datetime="2026-03-09">9 March</time> we sail.', "On 9 March we sail."),
        ('<span title="Measured on 9 March 2026">9m</span> deep', "9m deep"),
        ('<span class="post-date">9m</span>', "9m ago"),
        ('<span class="time">2 days</span> ago', "2 days ago"),
        ('<time datetime="PT45M" class="time">45m</time>', "45m"),
        ('<span class="posted">3 days</span>', "3 days ago"),
        ('<span class="delivery-date">3 days</span>', "3 days"),
        ('Age: <span class="age">12y</span>', "Age: 12y"),
        ("It takes <time>2h</time> to sail.", "It takes 2h to sail."),
        ('<span class="author">Ann</span> <span>5 min</span>', "Ann 5 min"),
        ('<span class="user">Users</span> <b>9M</b>', "Users 9M"),
        ('Book <b class="date">now</b>', "Book now"),
        ('<a title="3 May 2020 10:00">Part 2</a>', "Part 2"),
        ('<p data-date="2026-03-09">Sale ends today</p>', "Sale ends today"),
        ('<b title="Photo of 3 May 2020 by Ann">200 years ago</b>', "200 years ago"),
        ('<span class="cook-time">45m</span>', "45m"),
        ("<table><tr><th>Depth<th>Activity<tr><td>9m<td>9m</table>", "Depth\tActivity\n9m\t9m ago"),
    ],
)
def test_the_markup_tells_the_date_or_that_it_is_an_age(markup, expected):
    assert load(f"<!doctype html><meta charset=utf-8>{markup}".encode()).content == expected
