"""Calendars and contacts, as files and in mail."""

import pytest

from sitesheaf.formats import ExtractionError, load
from support.containers import mail

CALENDAR = r"""BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VTIMEZONE
TZID:Europe/Berlin
BEGIN:STANDARD
DTSTART:16010101T030000
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:1
DTSTAMP:20240301T080000Z
DTSTART;TZID=Europe/Berlin:20240309T103000
DTEND:20240309T110000Z
SUMMARY;LANGUAGE=en:Crane inspection
LOCATION:Pier 9\, Room Lö
 we
ATTENDEE;CN="Reed; Ada: Port";PARTSTAT=DECLINED:mailto:ada@example.org
DESCRIPTION:Bring the log\; and C:\\new.\n\nNo lunch.
ATTACH;ENCODING=BASE64;VALUE=BINARY:QW5jaG9y
X-MICROSOFT-CDO-BUSYSTATUS:BUSY
BEGIN:VALARM
DESCRIPTION:Reminder
END:VALARM
END:VEVENT
END:VCALENDAR
"""
EVENT = (
    "Crane inspection\n\nStart: 2024-03-09 10:30 (Europe/Berlin)\nEnd: 2024-03-09 11:00+00:00\n"
    "Location: Pier 9, Room Löwe\nAttendee: Reed; Ada: Port <ada@example.org> (declined)"
)
NOTES = "\n\nBring the log; and C:\\new.\n\nNo lunch."


@pytest.mark.parametrize(
    "data",
    [
        CALENDAR.encode(),
        CALENDAR.replace("\n", "\r\n").encode("utf-16"),
        CALENDAR.encode().replace(b"\xc3\xb6\n ", b"\xc3\r\n\t\xb6"),
    ],
    ids=["plain", "wide", "folded in a letter"],
)
def test_an_event_gives_its_time_place_people_and_notes(data):
    document = load(data)
    assert (document.type, document.properties["title"]) == ("calendar", "Crane inspection")
    assert document.content == EVENT + NOTES


def test_an_event_of_whole_days_ends_on_its_last_and_its_notes_may_be_html():
    fields = "DTSTART;VALUE=DATE:20240228\nDTEND;VALUE=DATE:20240301\nDESCRIPTION:<b>Shut</b>"
    data = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{fields}\nEND:VEVENT\nEND:VCALENDAR".encode()
    assert load(data).content == "Start: 2024-02-28\nEnd: 2024-02-29\n\nShut"


def test_a_calendar_that_is_cut_short_fails():
    with pytest.raises(ExtractionError, match="cut short"):
        load(CALENDAR[:-40].encode())


def test_contacts_are_decoded_and_have_no_pictures():
    document = load(
        b"BEGIN:VCARD\r\nVERSION:2.1\r\nN:M;A\r\n"
        b"FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Ada M=C3=\r\n=BCller\r\n"
        b"PHOTO;JPEG;BASE64:QW5j\r\naG9y\r\n\r\nTEL;WORK;FAX:555 0100\r\nEND:VCARD\r\n"
        b"BEGIN:VCARD\r\nVERSION:4.0\r\nN:Reed;Ben;;;\r\nitem1.ADR:;;9 Quay;Kiel;;24103;\r\n"
        b"PHOTO:data:image/png;base64,QW5jaG9y\r\nEND:VCARD\r\n"
    )
    assert (document.type, document.content) == (
        "contacts",
        "Ada Müller\n\nTelephone: 555 0100 (work,fax)\n\n"
        "Name: Reed, Ben\nAddress: 9 Quay, Kiel, 24103",
    )


@pytest.mark.parametrize(
    ("body", "expected"), [("Come.", f"Come.\n\n{EVENT}"), ("", EVENT + NOTES)]
)
def test_an_invitation_says_when_and_where_and_gives_its_body_once(body, expected):
    message = mail("Crane", body)
    message.add_alternative(CALENDAR, subtype="calendar")
    document = load(message.as_bytes())
    assert (document.content.partition("\n\n")[2], document.members) == (expected, [])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("DTSTART:20240301\nDTEND:20240301", "Start: 2024-03-01\nEnd: 2024-03-01"),
        ("DESCRIPTION:<b>Ask</b> Ada <ada@example.org>", "Ask Ada <ada@example.org>"),
        ("DESCRIPTION:data: see sheet 4", "data: see sheet 4"),
        ("DESCRIPTION;ENCODING=QUOTED-PRINTABLE:No=\r\n lunch", "No lunch"),
        ("X-ALT-DESC;FMTTYPE=text/html:<p>No lunch</p>", "No lunch"),
    ],
)
def test_an_event_keeps_what_it_says(fields, expected):
    calendar = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{fields}\nEND:VEVENT\nEND:VCALENDAR\n"
    assert load(calendar.encode()).content == expected
