"""A made-up site with a history, as a site's owner would see it in the report."""

from .server import Reply, redirect

GOODS = [f"{size} {thing}" for thing in "berth mooring locker cradle trailer".split() for size in
         "Dinghy Dayboat Yacht Launch Barge Trawler Tender Catamaran".split()]  # fmt: skip
PLACES = "buoy slipway pontoon crane beacon ladder".split()
WORKS = "painted moved dredged inspected repaired".split()
NOTICES = 60
RULES = " ".join(f"Rule {n} is that boats keep {n + 2} metres from quay {n}." for n in range(27))


def html(title, body, *links):
    anchors = " ".join(f'<a href="{link}">{link}</a>' for link in ("/", *links))
    return (
        f'<!doctype html><html lang="en"><title>{title}</title><nav>{anchors}</nav>'
        f"<main><h1>{title}</h1>{body}</main>"
    )


def fees(rise=0):
    """With a rise of 34, each row's new price is the next row's old one."""
    rows = "".join(f"<tr><td>{g}<td>{105 + 34 * n + rise}" for n, g in enumerate(GOODS))
    return html("Fees", f"<h2>By the week</h2><table><tr><th>What<th>Price{rows}</table>")


def rules(fine=500):
    half = RULES.index("Rule 14")
    text = f"{RULES[:half]}The fine for speeding is {fine} euros. {RULES[half:]}"
    return html("Byelaws", f"<h2>In the basin</h2><p>{text}</p>")


def notice(number, work=None):
    place, work = PLACES[number % len(PLACES)], work or WORKS[number % len(WORKS)]
    text = f"The {place} at quay {number} will be {work} on day {number % 28 + 1} of the month."
    return html(f"Notice {number}: the {place}", f"<p>{text}</p>", "/old-tide-tables")


def first_night():
    routes = {f"/notices/{number}": notice(number) for number in range(NOTICES)}
    routes |= {
        "/fees": fees(),
        "/byelaws": rules(),
        "/caf%C3%A9": html("Where to eat", "<p>The Señora serves crêpes, and fresh mackerel.</p>"),
        "/visiting": html("Visiting", "<p>Call the office on channel 12.</p>", "/regatta"),
        "/contact": html("Contact", "<p>The office is at the north quay.</p>", "/regatta"),
        "/regatta": html("Regatta", "<p>Races begin at noon, weather permitting.</p>"),
        "/office": html("Office hours", "<p>We are open from nine until five.</p>"),
        "/weather": html("Weather", "<p>A fresh westerly, backing later.</p>"),
        "/webcam": "<!doctype html><title>Webcam</title><main></main>",
        "/tides.csv": Reply("Day;High water\nMonday;06:12\nTuesday;06:58\n", type="text/csv"),
        "/log.txt": Reply("Café fermé à midi, réouverture l'été.".encode("cp1252"), type=None),
    }
    welcome = "<p>Example Harbour has forty berths and is open at all states of the tide.</p>"
    return routes | {
        "/": html("Welcome", welcome, *routes, "/private/accounts"),
        "/robots.txt": Reply("User-agent: *\nDisallow: /private\n", type="text/plain"),
    }


def second_night():
    """Edits of every kind, a deleted page that one page still links to, and a failing one."""
    routes = first_night() | {
        "/fees": fees(rise=34),
        "/byelaws": rules(fine=900),
        "/contact": html("Contact", "<p>The office is at the north quay.</p>", "/lifeboat"),
        "/lifeboat": html("Lifeboat", "<p>The crew trains on Thursday evenings.</p>"),
        "/regatta": None,
        "/office": redirect("/office-hours", 301),
        "/office-hours": first_night()["/office"],
        "/weather": Reply("Busy", 500),
    }
    routes["/"] = routes["/"].replace('<a href="/regatta">/regatta</a>', "")
    routes["/visiting"] = routes["/visiting"].replace("<title>Visiting", "<title>Arriving by sea")
    return routes


def four_nights():
    """A first night, and three with five changes between them."""
    routes = first_night()
    yield routes
    routes = routes | {"/fees": fees().replace(">105<", ">110<"), "/byelaws": rules(fine=900)}
    yield routes
    routes = routes | {"/regatta": None, "/lifeboat": second_night()["/lifeboat"]}
    routes["/contact"] = second_night()["/contact"]
    yield routes
    yield routes | {"/byelaws": rules(fine=950)}
