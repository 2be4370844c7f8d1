"""Seeded office documents: statements, invoices, accounts and others, and some with no table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

FIRMS = "Alder Birch Cole Dunn Estuary Fairway Granite Harbour Inlet Jetty Keel Lantern".split()
TRADES = "Stores|Water Company|Marine Supplies|Garage|Insurance|Fuel and Chandlery|Ltd".split("|")
PEOPLE = "Ana Reed|Bo Lind|Chidi Okafor|Dana Wu|Emil Novak|Farah Aziz|Gus Thorne".split("|")
GOODS = "Rope|Mooring chain|Antifouling paint|Shackle|Fender|Bilge pump|Crane hire|Labour".split(
    "|"
)
DETAILS = [
    "galvanised",
    "blue, two coats",
    "as quoted in March, with delivery to the north pontoon",
    "fitted by Keel Marine Supplies under Order 4471, Berth 12, East Basin",
]
TESTS = "nitrate|chloride|lead|copper|turbidity|total hardness|dissolved oxygen|pH".split("|")
LINES = "Berthing fees|Fuel sales|Grants|Rent|Wages|Repairs|Dredging|Insurance|Interest".split("|")
WORDS = """the harbour office keeps a list of boats that may stay over winter and each owner must
    tell us before any work begins on hull or mast since crane is often booked for weeks ahead while
    visitors can use north pontoon when tide allows but should call first""".split()
RULES = "none none header header rows grid zebra booktabs columns box shaded".split()
# Points, on A4 with margins of 50.
WIDTH = 495

Row = list[str]
Money = Callable[[float], str]


@dataclass
class Table:
    rows: list[Row]
    # The share of the width that each column takes, and its alignment: l, c or r.
    widths: list[float]
    aligns: str
    bold_rows: set[int] = field(default_factory=set)
    # The first row has titles over several columns: each is followed by empty cells up to the next.
    is_grouped: bool = False
    rules: str = "none"
    # How the titles are aligned: as their columns if empty.
    title_align: str = ""
    is_title_bold: bool = True
    repeats_titles: bool = True
    valign: str = "top"
    padding: float = 2
    width: float = 1

    @property
    def header_height(self) -> int:
        return 1 + self.is_grouped

    def cells(self, index: int) -> list[tuple[str, int, int, str]]:
        """Return each cell of a row with its first column, its span and its alignment."""
        row = self.rows[index]
        if self.is_grouped and not index:
            starts = sorted({0, *(at for at, text in enumerate(row) if text)})
            ends = [*starts[1:], len(row)]
            return [(row[a], a, b - a, "c") for a, b in zip(starts, ends, strict=True)]
        title_align = self.title_align if index < self.header_height else ""
        return [(text, at, 1, title_align or self.aligns[at]) for at, text in enumerate(row)]

    def has_rule_above(self, row: int) -> bool:
        """True if a rule runs above the row. The one after the last is the table's bottom."""
        is_edge, is_under_titles = row in (0, len(self.rows)), row == self.header_height
        if self.rules in ("booktabs", "columns", "box"):
            return is_edge or is_under_titles
        return {"header": is_under_titles, "rows": row > 0, "grid": True}.get(self.rules, False)

    def has_wall(self, column: int) -> bool:
        is_edge = column in (0, len(self.widths))
        return self.rules in ("grid", "columns") or (self.rules == "box" and is_edge)

    def is_shaded(self, row: int) -> bool:
        is_title = row < self.header_height
        return {"zebra": row % 2 and not is_title, "shaded": is_title}.get(self.rules, False)

    @property
    def points(self) -> list[float]:
        return [WIDTH * self.width * share for share in self.widths]

    def is_bold(self, index: int) -> bool:
        return index in self.bold_rows or (self.is_title_bold and index < self.header_height)


@dataclass
class Columns:
    """Paragraphs side by side, which are no table."""

    columns: list[list[str]]
    aligns: str = "lll"


@dataclass
class Document:
    title: str
    blocks: list[str | Table | Columns]
    size: float
    face: str

    @property
    def truth(self) -> dict[str, list]:
        """The rows of its tables, and the longer paragraphs, which must stay whole."""
        rows = [row for b in self.blocks if isinstance(b, Table) for row in b.rows]
        texts = [b for b in self.blocks if isinstance(b, str)]
        texts += [t for b in self.blocks if isinstance(b, Columns) for c in b.columns for t in c]
        return {"rows": rows, "paragraphs": [text for text in texts if len(text) > 100]}


def as_table(block: Table | Columns) -> Table:
    """Return columns as people make them in most programs: as one row without rules."""
    if isinstance(block, Table):
        return block
    count = len(block.columns)
    row = ["\n".join(column) for column in block.columns]
    return Table(
        [row], [1 / count] * count, block.aligns, is_title_bold=False, repeats_titles=False
    )


def firm(dice: Random) -> str:
    return f"{dice.choice(FIRMS)} {dice.choice(TRADES)}"


def prose(dice: Random, sentences: int) -> str:
    drawn = (" ".join(dice.choices(WORDS, k=dice.randint(8, 18))) for _ in range(sentences))
    return " ".join(f"{sentence.capitalize()}." for sentence in drawn)


def goods(dice: Random, share: float = 0.4) -> str:
    return dice.choice(GOODS) + (f", {dice.choice(DETAILS)}" if dice.random() < share else "")


def statement(dice: Random, count: int, money: Money) -> Table:
    titles = dice.choice(
        [("Paid out", "Paid in"), ("Debit", "Credit"), ("Withdrawals", "Deposits")]
    )
    rows, balance = [["Date", "Details", *titles, "Balance"]], dice.choice([400.0, 9000.0])
    every, credits, wraps = dice.choice([1, 3]), dice.choice([0, 0.05, 0.3]), dice.choice([0, 0.3])
    day = dice.choice(["{:02} Mar", "{:02}/03/2026", "Mar {}", "2026-03-{:02}"]).format
    rows += [["", "Balance brought forward", "", "", money(balance)]] * dice.randrange(2)
    for line in range(count):
        amount, is_credit = dice.randint(300, 40000) / 100, dice.random() < credits
        balance += amount if is_credit else -amount
        details = firm(dice)
        if dice.random() < wraps:
            details = (
                f"Card payment to {details} on {day(line % 28 + 1)} Ref {dice.getrandbits(30)}"
            )
        paid = ["", money(amount)] if is_credit else [money(amount), ""]
        date = "" if line % every else day(line // 3 % 28 + 1)
        rows.append([date, details, *paid, "" if (line + 1) % every else money(balance)])
    return Table(rows, [0.15, 0.37, 0.16, 0.16, 0.16], "llrrr")


def invoice(dice: Random, count: int, money: Money) -> Table:
    rows, total = [["Item", "Description", "Qty", "Unit price", "Discount", "Amount"]], 0.0
    is_numbered = dice.random() < 0.4
    for line in range(count):
        quantity, price = dice.randint(1, 40), dice.randint(90, 30000) / 100
        total += quantity * price
        item = str(line + 1) if is_numbered else f"A{dice.randint(100, 999)}"
        discount = dice.choice(["", "", "", "5%", "10%"])
        rows.append(
            [item, goods(dice), str(quantity), money(price), discount, money(quantity * price)]
        )
    sums = (
        {"Subtotal": total, "VAT": total / 5, "Total": total * 1.2} if dice.random() < 0.6 else {}
    )
    at = dice.choice([1, 4])
    rows += [[*[""] * at, name, *[""] * (4 - at), money(value)] for name, value in sums.items()]
    aligns = f"ll{dice.choice('rc')}rrr"
    return Table(
        rows, [0.09, 0.36, 0.08, 0.16, 0.13, 0.18], aligns, {len(rows) - 1} if sums else set()
    )


def debtors(dice: Random, count: int, money: Money) -> Table:
    rows = [["Customer", "Current", "30 days", "60 days", "90 days", "Total"]]
    for _ in range(count):
        owed = {
            at: dice.randint(1000, 300000) / 100
            for at in dice.sample(range(4), dice.choice([1, 1, 2]))
        }
        amounts = (money(owed[at]) if at in owed else "" for at in range(4))
        rows.append([firm(dice), *amounts, money(sum(owed.values()))])
    width = dice.choice([5, 6, 6])
    return Table([row[:width] for row in rows], [0.3, *[0.7 / (width - 1)] * (width - 1)], "lrrrrr")


def results(dice: Random, count: int, money: Money) -> Table:
    rows, case = (
        [["Test", "Result", "Flag", "Unit", "Reference range"]],
        dice.choice([str, str.capitalize]),
    )
    for _ in range(count):
        value = dice.choice([f"{dice.random() * 90:.1f}"] * 3 + ["negative", "trace", "<0.05"])
        flag, unit = dice.choice(["", "", "", "H", "Low"]), dice.choice(["mg/L", "NTU", "%", ""])
        rows.append(
            [case(dice.choice(TESTS)), value, flag, unit, dice.choice(["0 - 50", "negative", ""])]
        )
    return Table(rows, [0.34, 0.16, 0.12, 0.14, 0.24], dice.choice(["lrllr", "lllll", "lcccc"]))


def accounts(dice: Random, count: int, money: Money) -> Table:
    rows, bold = (
        [["", "Note", *dice.choice([("2026", "2025"), ("31 Mar 2026", "31 Mar 2025")])]],
        set(),
    )
    for section in dice.sample(["Income", "Expenditure", "Fixed assets", "Creditors"], 3):
        bold.add(len(rows))
        rows.append([section, "", "", ""])
        for name in dice.sample(LINES, min(8, 1 + count // 4)):
            note, last = dice.choice(["", "", str(dice.randint(1, 14))]), dice.randint(-900, 9000)
            name += dice.choice(
                ["", "", "", " and other amounts that fall due within one year of the date above"]
            )
            rows.append(
                [name, note, money(dice.randint(5, 90000)), dice.choice([money(last), "-"])]
            )
        label = dice.choice(["", f"Total {section.lower()}"])
        rows.append([label, "", money(dice.randint(9000, 99000)), money(dice.randint(9000, 99000))])
    return Table(rows, [0.52, 0.1, 0.19, 0.19], "lcrr", bold)


def comparison(dice: Random, count: int, money: Money) -> Table:
    rows = [["", "This month", "", "Year to date", ""], ["Account", *["Actual", "Budget"] * 2]]
    for _ in range(count):
        figures = (money(dice.randint(5, 90000)) if dice.random() < 0.8 else "" for _ in range(3))
        rows.append([dice.choice(LINES), *figures, money(dice.randint(5, 90000))])
    return Table(rows, [0.32, 0.17, 0.17, 0.17, 0.17], "lrrrr", is_grouped=True)


def rota(dice: Random, count: int, money: Money) -> Table:
    rows = [["Name", *"Mon Tue Wed Thu Fri Sat Sun".split()]]
    marks = dice.choice([["x"], ["7.5", "4", "8"], ["early", "late", "off"]])
    for _ in range(count):
        days = dice.sample(range(7), dice.randint(1, 4))
        rows.append(
            [dice.choice(PEOPLE), *(dice.choice(marks) * (day in days) for day in range(7))]
        )
    return Table(rows, [0.23, *[0.11] * 7], "l" + dice.choice("lcr") * 7)


def register(dice: Random, count: int, money: Money) -> Table:
    rows = [["Owner", "Action agreed at the meeting", "Supplier", "Status"]]
    for _ in range(count):
        supplier, status = (
            dice.choice(["", firm(dice)]),
            dice.choice(["Open", "Done", "On hold", ""]),
        )
        rows.append([dice.choice(PEOPLE), prose(dice, 1), supplier, status])
    return Table(rows, [0.18, 0.44, 0.25, 0.13], "llll")


def price_list(dice: Random, count: int, money: Money) -> Table:
    rows = [
        ["Service", "Price"],
        *([goods(dice, 0.2), money(dice.randint(5, 900))] for _ in range(count)),
    ]
    return Table(rows, [0.75, 0.25], "lr")


def ledger(dice: Random, count: int, money: Money) -> Table:
    rows = [["Date", "Ref", "Account", "Debit amount (net)", "Credit amount (net)"]]
    for line in range(count // 2 + 1):
        amount, date = money(dice.randint(300, 90000) / 100), f"{line % 28 + 1}.3.2026"
        rows.append([date, f"J{100 + line}", dice.choice(LINES), amount, ""])
        rows.append(["", "", dice.choice(LINES), "", amount])
    return Table(rows, [0.16, 0.12, 0.42, 0.15, 0.15], "lllrr")


def stock(dice: Random, count: int, money: Money) -> Table:
    rows, bold = [["Article", "In stock", "Ordered", "Reserved", "Value"]], set()
    for line in range(count):
        if line % 6 == 0:
            bold.add(len(rows))
            rows.append([f"{dice.choice(FIRMS)} store", "", "", "", ""])
        counts = [str(dice.randint(1, 400)) * (dice.random() < share) for share in (0.9, 0.2, 0.2)]
        rows.append([goods(dice, 0.15), *counts, money(dice.randint(5, 9000))])
    return Table(rows, [0.4, 0.14, 0.14, 0.14, 0.18], "lrrrr", bold)


KINDS = [
    statement,
    statement,
    invoice,
    debtors,
    results,
    accounts,
    comparison,
    rota,
    register,
    price_list,
]
# Kinds that were kept aside while the rules were written.
OTHER_KINDS = [ledger, stock]


def money_format(dice: Random) -> Money:
    signs = dice.choice([{}, {}, str.maketrans(",.", ".,"), str.maketrans(",.", "\xa0,")])
    shape, negative = dice.choice(["{}", "{}", "£{}", "${}"]), dice.choice(["-{}", "({})"])

    def money(value: float) -> str:
        text = shape.format(f"{abs(value):,.2f}".translate(signs))
        return negative.format(text) if value < 0 else text

    return money


def styled(table: Table, dice: Random) -> Table:
    table.rules, table.title_align = dice.choice(RULES), dice.choice(["", "", "", "c", "l"])
    table.is_title_bold, table.repeats_titles = dice.random() < 0.75, dice.random() < 0.75
    table.valign = dice.choice(["top", "top", "top", "middle", "bottom"])
    table.padding, table.width = dice.choice([0.5, 2, 2, 4]), dice.choice([1, 1, 0.9])
    return table


def document(seed: int, kinds: list[Callable[[Random, int, Money], Table]] = KINDS) -> Document:
    dice = Random(seed)
    address = [firm(dice), f"{dice.randint(1, 90)} Quay Lane", "Skerry TR11 2AB"]
    facts = [f"Account {dice.randint(10**7, 10**8)}", f"Issued {dice.randint(1, 28)} April 2026"]
    blocks: list[str | Table | Columns] = []
    blocks += [Columns([address, facts], dice.choice(["ll", "lr"]))] * (dice.random() < 0.6)
    blocks += [prose(dice, 2)] * (dice.random() < 0.4)
    if dice.random() < 0.15:
        count = dice.choice([2, 2, 3])
        texts = [
            [prose(dice, dice.randint(2, 4)) for _ in range(dice.randint(1, 3))]
            for _ in range(count)
        ]
        blocks.append(Columns(texts))
    else:
        money = money_format(dice)
        blocks.append(
            styled(dice.choice(kinds)(dice, dice.choice([3, 5, 12, 25, 70]), money), dice)
        )
        if dice.random() < 0.2:
            between = dice.choice(["Other items", prose(dice, 2)])
            blocks += [between, styled(dice.choice(kinds)(dice, 5, money), dice)]
    blocks.append(prose(dice, dice.choice([1, 3])))
    face = dice.choice(["sans", "sans", "sans", "serif", "serif", "mono"])
    size = 8 if face == "mono" else dice.choice([8, 9, 10])
    return Document(f"{firm(dice)} report", blocks, size, face)
