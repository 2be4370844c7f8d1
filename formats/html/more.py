"""Find the control that makes a list longer, such as "Load more".

It must stand after a list of like items, and have a label or a class that says so. The same rule
reads a plain page, and what the browser shows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from ..errors import ErrorCode, HasMore
from ..source import Source
from ..text.words import VERBS, keyword_of, vocabulary, words_of
from .page import Page, parse_page
from .regions import page_furniture
from .shell import has_scripts, is_placeholder
from .tree import (
    ASIDE,
    FOOTER,
    HEADER,
    NAVIGATION,
    child_elements,
    class_names,
    compact_text,
    next_element,
    parent_of,
)

# Says whether elements of one shape are the items of a list.
_Test = Callable[[list[Element]], bool]
# An element's tag and first class.
_Shape = tuple[str, ...]

AUTO = "auto"
# The browser numbers in this attribute what is visible and can be pressed.
_NUMBER = "data-sitesheaf"

_MORE = vocabulary(
    """more older earlier additional further mehr weitere ältere plus davantage más mais altri
    altro altre più meer oudere mer fler flere mere lisää więcej starsze další více viac ďalšie
    több további multe daha ещё больше ще більше още više lagi banyak lainnya thêm περισσότερα
    المزيد עוד بیشتر"""
)
_LOAD = vocabulary(
    """load fetch laden lade charger cargar carregar carica laad ladda last indlæs hent lataa
    załaduj wczytaj načíst načítať betöltése încarcă yükle загрузить завантажити učitaj muat tải
    φόρτωση تحميل טען"""
)
_SHOW = _LOAD | vocabulary(
    """show view see display anzeigen zeigen zeige ansehen afficher voir mostrar ver mostra vedi
    visualizza toon tonen bekijk visa vis näytä pokaż zobacz zobrazit zobraziť mutass arată göster
    показать показати покажи prikaži tampilkan lihat xem δείτε عرض הצג نمایش"""
)
# With these, a label needs no verb: "Older posts". Any other word might be one: "Order more".
_ITEMS = vocabulary(
    """posts articles stories news results items entries comments replies reviews products events
    jobs videos beiträge artikel ergebnisse meldungen nachrichten einträge kommentare de d
    résultats actualités artículos resultados noticias articoli risultati berichten fazla"""
)
# These are for more about one thing, or for a menu.
_OTHER_SUBJECTS = vocabulary(
    """read learn about info information detail details options actions filter filters less fewer
    description features specs specifications lesen erfahren weniger informationen lire savoir
    moins leer saber menos información leggi lees"""
)
# Scripts that put no spaces between words, or join endings to them.
_UNSPACED = re.compile(
    "|".join(
        map(
            keyword_of,
            """加载更多 載入更多 加載更多 查看更多 显示更多 顯示更多 もっと見る もっとみる
            もっと表示 さらに表示 さらに読み込む もっと読み込む 더보기 더불러오기
            โหลดเพิ่ม ดูเพิ่ม और-देखें और-दिखाएं और-लोड-करें""".split(),
        )
    )
)
_UNSPACED_VERBS = [verb for verb in VERBS if verb >= "\u0e00"]
_NEXT = vocabulary(
    """next next-page go-to-next-page weiter nächste nächste-seite suivant suivante page-suivante
    siguiente página-siguiente próximo próxima seguinte successivo successiva volgende nästa neste
    næste seuraava następna další következő sonraki далее следующая далі 下一页 下一頁 次へ 다음"""
)
_CAROUSEL = "div:is([class*=swiper i], [class*=carousel i], [class*=slider i])"
# In a wrapper's names or text, these tell a list's pager from a wizard.
_PAGER = re.compile(r"pagina(?:t|ci)|pager\b|paging|\b(?:page|seite|p[aá]gina) \d", re.I)
_LONGEST_LABEL = 60
# A list shows within this many elements before its control.
_MOST_SIBLINGS = 50
_MARKER = re.compile(r"load[-_ ]?more")

_PRESSABLE = (
    "button, input[type=button i], [role=button], [onclick], a:not([href]), a[href=''],"
    "a[href^='#'], a[href^='javascript:' i], [class*=load-more i], [class*=loadmore i]"
)
# An ordinary link is followed, not pressed.
_LINK = "a[href]:not([href=''], [href^='#'], [href^='javascript:' i]), a[href^='#/'], a[href^='#!']"
_SUBMITS = (
    ":is(form button, button[form]):not([type=button i]), input:is([type=submit i], [type=image i])"
)
# It opens what the page already holds, or it cannot be pressed.
_OTHER_CONTROLS = (
    "[aria-haspopup]:not([aria-haspopup=false]), [data-toggle], [data-bs-toggle], [popovertarget],"
    "[role=tab], [role=menuitem], summary, :disabled, [aria-disabled=true], [data-confirm],"
    "[data-method], [hx-confirm], label[for]"
)
_ELSEWHERE = (
    f"{ASIDE}, dialog, [role=dialog], [role=menu], [role=menubar], [role=tablist], template,"
    "noscript, [hidden]"
)
# The classes of the page as a whole say nothing about a part of it.
_WRAPPER = ":not(html, body, main)"
_NO_ITEM = "script, style, template, noscript, button, label, option, h1, span, pre, [hidden]"
_MENU_CLASS = re.compile(r"menu|\bnav(?:bar|igation)?\b|dropdown|filter|facet|refine|sidebar", re.I)
# These ask for the next items when they are scrolled to.
_SENTINELS = (
    ":is([hx-get], [data-hx-get]):is([hx-trigger*=revealed], [hx-trigger*=intersect],"
    "[data-hx-trigger*=revealed], [data-hx-trigger*=intersect]), turbo-frame[loading=lazy][src],"
    "[id*=sentinel i], [class^=sentinel i], [class*=scroll-sentinel i], [class*=infinite-load i]"
)
# So does a blank element with such an attribute, which a library may name with a suffix.
_ON_SIGHT = re.compile(r"intersect|infinite-scroll")
# These hold the list, or follow it.
_ENDLESS = (
    "[data-infinite-scroll], :is([id*=infinite i], [class*=infinite i])"
    ":is([id*=scroll i], [class*=infinite-scroll i], [class*=infinite_scroll i],"
    "[class*=infinitescroll i])"
)
# A script fills these with their first items, if they are blank.
_SLOTS = (
    ":is([hx-get], [data-hx-get]):is([hx-trigger^=load], [hx-trigger~=load],"
    "[data-hx-trigger^=load]):not(span, [hx-swap^=none]), turbo-frame[src],"
    "[up-defer]:not(a), table[id]"
)
# A search's results come only once something is typed.
_NO_SLOT = f"{NAVIGATION}, {HEADER}, {FOOTER}, form, [role=search], div[class*=search i]"
_FETCHES = re.compile(r"\b(?:fetch|load)\w*\(")
_LIST_TAG = re.compile(r".+-(?:list|feed|table)")
_HOLDS_ICONS = "p, a, button, span, h1, h2, h3"
# It watches for the page's end, asks for something, and adds that to the page.
_ENDLESS_SCRIPT = (
    re.compile(r"IntersectionObserver|scrollHeight|offsetHeight|\(document\)\.height"),
    re.compile(r"IntersectionObserver|onscroll|[\"']scroll[\"']|\.scroll\("),
    re.compile(r"\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get)"),
    re.compile(r"insertAdjacentHTML|innerHTML ?\+=|(?<!head)(?<!body)\.append(?:Child|To)?\("),
)
_ENDLESS_LIBRARY = re.compile(r"(?:new I|\.i)nfinite(?:Ajax)?Scroll\(")
# A longer one is a bundle of libraries, which does everything.
_LONGEST_SCRIPT = 5000
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_NEXT_PAGE = "[rel~=next][href], :is([class*=pagina i], [class*=pager i]) a[href*=page i]"

_LEAST_ITEMS = 2
# A control may lie in this many wrappers, and its list in as many.
_MOST_WRAPPERS = 4
# In characters: "Showing 12 of 340" may stand between the list and its control.
_LONGEST_ASIDE = 80
# A list of shorter items, after which a bare "More" stands, is a menu.
_SHORTEST_ITEM = 20
# Of a page's words. Scripts may rewrite a few, such as its dates.
_MOST_LOST = 0.25


class Growth(NamedTuple):
    has_more_items: bool
    # More than a notice such as "No more posts".
    has_more_text: bool
    has_lost_text: bool


def refuse_unexpanded(page: Page, source: Source) -> None:
    """Raise HasMore if a browser could open the page's list, and warn if it is not to try."""
    if not source.expand:
        return
    if (is_scripted := has_scripts(page)) and has_more(page, source.expand):
        raise HasMore(ErrorCode.NEEDS_BROWSER, "Its list has more than the page shows.")
    if _has_form_for_more(page):
        reason = "Its control submits a form, which is never done. Name its other pages in `urls`."
    elif is_scripted and _has_pager(page):
        reason = "A button turns its pages. To have it pressed, give `expand` its CSS selector."
    else:
        return
    if not page.tree.select_one(_NEXT_PAGE):
        page.warnings.append(f"Its list may have more. {reason}")


def has_more(page: Page, expand: str = AUTO) -> bool:
    """True if the page has the control that `expand` names, or for `auto` any that we know."""
    if expand != AUTO:
        return page.tree.select_one(expand) is not None
    # What unfolds on a plain page is in its markup already.
    if any(_controls(page, f":is({_PRESSABLE}):not([aria-expanded])")):
        return True
    if _has_blank_list(page):
        return True
    # Most such lists also link to their next page, which a harvest follows anyway.
    return _loads_on_scrolling(page) and not page.tree.select_one(_NEXT_PAGE)


def numbered_controls(markup: bytes) -> list[int]:
    """Return the numbers of the controls to press, in markup that the browser has numbered."""
    page = _parse_rendered(markup)
    return [int(control.attr(_NUMBER) or 0) for control in _controls(page, f"[{_NUMBER}]")]


def growth(source: Source, markup: bytes) -> Growth:
    """Compare a plain page with the markup that the browser has made of it."""
    plain, rendered = parse_page(source), _parse_rendered(markup)
    lists = [_items_before(control, _are_many) for control in _controls(plain, _PRESSABLE)]
    was_blank = _has_blank_list(plain)
    for page in (plain, rendered):
        page.tree.select("html")[0].remove(f"head, script, style, button, {_ELSEWHERE}")
    shapes = {_shape(items[0]) for items in lists if items} or _item_shapes(plain)
    before, after = _count_items(plain, shapes), _count_items(rendered, shapes)
    old, new = _distinct_words(plain), _distinct_words(rendered)
    lost, gained = sum(map(len, old - new)), sum(map(len, new - old))
    has_more_links = len(rendered.tree.select(_LINK)) > len(plain.tree.select(_LINK))
    is_filled = was_blank and (has_more_links or gained > _LONGEST_ASIDE)
    return Growth(
        has_more_items=is_filled or any(after[shape] > before[shape] for shape in shapes),
        has_more_text=gained > _LONGEST_ASIDE,
        has_lost_text=lost > max(_LONGEST_ASIDE, _MOST_LOST * sum(map(len, old))),
    )


def _parse_rendered(markup: bytes) -> Page:
    return parse_page(Source(markup, media_type="text/html", charset="utf-8"))


def _item_shapes(page: Page) -> set[_Shape]:
    lists = defaultdict[tuple[Element | None, _Shape], list[Element]](list)
    for element in page.tree.select(f"body :not({_NO_ITEM})"):
        lists[parent_of(element), _shape(element)].append(element)
    return {
        shape
        for (_, shape), alike in lists.items()
        if len(alike) >= _LEAST_ITEMS and _are_items(alike)
    }


def _count_items(page: Page, shapes: set[_Shape]) -> Counter[_Shape]:
    alike = (each for each in page.tree.select("body *") if _shape(each) in shapes)
    return Counter(_shape(each) for each in alike if compact_text(each) or each.select_one(_LINK))


def _distinct_words(page: Page) -> set[str]:
    """Return the words of the page's own text. It removes the page's furniture."""
    words = set[str]()
    for body in page.tree.select("body"):
        for element in page_furniture(body):
            element.extract()
        for node in body.descendants:
            if isinstance(node, Text):
                words.update(node.text.split())
    return words


def _controls(
    page: Page, pressable: str, unwanted: str = f"{_LINK}, {_SUBMITS}"
) -> Iterator[Element]:
    for control in page.tree.select(pressable):
        if not _says_more(control, label := _label(control)):
            continue
        is_other = control.matches(_OTHER_CONTROLS) or control.closest(unwanted)
        if (
            is_other
            or _is_in_sentence(control)
            or control.select_one(f"{_LINK}, button, {pressable}")
        ):
            continue
        # "Show more" also unfolds a long text, but what is loaded may have any form.
        are_items = _are_many if _words(label) & _LOAD else _are_items
        items = _items_before(control, are_items) if _is_in_content(control, page) else []
        is_bare = _MORE.issuperset(_words(label))
        if items and not (is_bare and _is_menu(items)):
            yield control


def _has_form_for_more(page: Page) -> bool:
    """True if a list's control submits a form. A button that every row has is the row's own."""
    labels = Counter(map(_label, page.tree.select(_SUBMITS)))
    return any(labels[_label(each)] <= _LEAST_ITEMS for each in _controls(page, _SUBMITS, _LINK))


def _has_pager(page: Page) -> bool:
    """True if a list in the content has further pages, to which only a script turns."""
    controls = page.tree.select(f":is({_PRESSABLE}):not({_OTHER_CONTROLS})")
    lists = (_items_before(pager, _are_items) for pager in map(_pager_of, controls) if pager)
    return any(items and _is_in_content(items[0], page) for items in lists)


def _pager_of(control: Element) -> Element | None:
    """Return the pager whose "Next" this is, unless it has links, which a harvest follows."""
    if not any(map(_says_next, (control.text, control.attr("aria-label"), control.attr("title")))):
        return None
    pager = None
    for each in islice(control.ancestors, _MOST_WRAPPERS):
        if not isinstance(each, Element) or len(compact_text(each)) > _LONGEST_ASIDE:
            break
        said = "" if pager else " ".join(each.stripped_strings)
        if _PAGER.search(f"{_names(each)} {each.attr('aria-label')} {said}"):
            pager = each
    # Without a number, it may lead from one article to the next.
    if pager is None or not re.search(r"\d", pager.text) or pager.select_one(_LINK):
        return None
    return None if control.closest(f"form, .disabled, {_CAROUSEL}, {_ELSEWHERE}") else pager


def _says_next(label: str | None) -> bool:
    return len(label := (label or "").strip()) <= _LONGEST_LABEL and keyword_of(label) in _NEXT


def _label(control: Element) -> str:
    labels = (control.text, control.attr("value"), control.attr("aria-label"))
    return next((label.strip() for label in labels if label and label.strip()), "")


def _words(label: str) -> set[str]:
    return {word for word in words_of(label) if not word.isdigit()}


def _is_in_sentence(control: Element) -> bool:
    paragraph = control.closest("p")
    return paragraph is not None and len(compact_text(paragraph)) > _LONGEST_ASIDE


def _says_more(control: Element, label: str) -> bool:
    if len(label := " ".join(label.split())) > _LONGEST_LABEL:
        return False
    is_marked = label and _MARKER.search(f"{control.attr('id')} {control.attr('class')}".lower())
    return _asks_for_more(label, bool(is_marked))


@lru_cache(5000)
def _asks_for_more(label: str, is_marked: bool) -> bool:
    """`is_marked` says that the control's class or id does, so that its label need only agree."""
    words, keyword = _words(label), keyword_of(label)
    if keyword in VERBS or words & VERBS or words & _OTHER_SUBJECTS:
        return False
    if not keyword.isascii() and any(verb in keyword for verb in _UNSPACED_VERBS):
        return False
    is_worded = words & _MORE and (words & _SHOW or words <= _MORE | _ITEMS)
    return bool(is_marked or is_worded or _UNSPACED.search(keyword))


def _is_in_content(element: Element, page: Page) -> bool:
    near = [element, *islice(element.ancestors, _MOST_WRAPPERS)]
    wrappers = [each for each in near if isinstance(each, Element) and each.matches(_WRAPPER)]
    if element.closest(_ELSEWHERE) or any(_MENU_CLASS.search(_names(each)) for each in wrappers):
        return False
    # A list's own footer or pagination may hold its control, but not the list as well.
    furniture = set(page_furniture(page.tree.root or element)).intersection(element.ancestors)
    return all(
        len(compact_text(each)) <= _LONGEST_ASIDE and not each.select_one(_LINK)
        for each in furniture
    )


def _names(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"


def _items_before(control: Element, are_items: _Test) -> list[Element]:
    """Return the like items that end just before the control, or nothing."""
    node: Element | None = control
    skipped = 0
    for _ in range(_MOST_WRAPPERS + 1):
        if node is None or node.tag == "body":
            break
        elements = (each for each in node.previous_siblings if isinstance(each, Element))
        before = list(islice(elements, _MOST_SIBLINGS))
        items, between = _items_at_end(before, _LONGEST_ASIDE - skipped, _MOST_WRAPPERS, are_items)
        skipped += between
        if items or skipped > _LONGEST_ASIDE:
            return items
        node = parent_of(node)
    return []


def _items_at_end(
    backwards: list[Element], room: int, depth: int, are_items: _Test
) -> tuple[list[Element], int]:
    """Return the list that these elements, last first, end in, and the characters passed over."""
    shown = [each for each in backwards if not each.matches(_NO_ITEM) and compact_text(each)]
    by_shape, passed = defaultdict[_Shape, list[Element]](list), 0
    for element in shown:
        by_shape[_shape(element)].append(element)
    for element in shown:
        if len(alike := by_shape[_shape(element)]) >= _LEAST_ITEMS and are_items(alike):
            return alike, passed
        if depth and (children := child_elements(element)):
            items, _ = _items_at_end(children[::-1], room - passed, depth - 1, are_items)
            if items:
                return items, passed
        if (passed := passed + len(compact_text(element))) > room:
            break
    return [], passed


def _shape(element: Element) -> _Shape:
    # Further classes tell an item's state or category, and numbers its identity.
    return element.tag, *(re.sub(r"\d+", "", name) for name in class_names(element)[:1])


def _are_items(alike: list[Element]) -> bool:
    """False for the paragraphs of one text, the parts of one card, and the choices of a filter."""
    first = alike[0]
    if first.select_one("input:is([type=checkbox i], [type=radio i])") and _is_menu(alike):
        return False
    if _MENU_CLASS.search(_names(first)) and _is_menu(alike):
        return False
    if first.matches("li, tr, article, [role=listitem], [role=row], [role=article]"):
        return True
    if all(each.matches(_LINK) or each.select_one(_LINK) for each in alike):
        return len(alike) > _LEAST_ITEMS or bool(class_names(first))
    return len(alike) > _LEAST_ITEMS and (bool(class_names(first)) or first.tag == "div")


def _are_many(alike: list[Element]) -> bool:
    return len(alike) > _LEAST_ITEMS or _are_items(alike)


def _is_menu(items: list[Element]) -> bool:
    return sum(len(compact_text(item)) for item in items) < _SHORTEST_ITEM * len(items)


def _has_blank_list(page: Page) -> bool:
    """True if the markup holds a place in the content for a list that scripts are to bring."""
    slots = [each for each in page.tree.select(_SLOTS) if _is_blank(each)]
    for element in page.tree.select("body :empty"):
        if element.tag == "template" and "x-for" in element.attrs and element.select_one("a"):
            # Alpine also draws what a page has already, such as its table of contents.
            owner = element.closest("[x-data]") or element
            if _FETCHES.search(f"{owner.attr('x-data')} {owner.attr('x-init')}"):
                slots.append(parent_of(element) or element)
        elif _LIST_TAG.fullmatch(element.tag) and not element.closest(_HOLDS_ICONS):
            slots.append(element)
    return any(not each.closest(_NO_SLOT) and _is_in_content(each, page) for each in slots)


def _is_blank(slot: Element) -> bool:
    if slot.tag == "table":
        return slot.select_one("th") is not None and not slot.select_one("td, tbody th")
    return is_placeholder(slot.text.strip())


def _loads_on_scrolling(page: Page) -> bool:
    """True if the markup marks a list as endless, or a short script of the page makes it so."""
    blanks = (
        each for each in page.tree.select("div:empty") if _ON_SIGHT.search(" ".join(each.attrs))
    )
    for element in (*page.tree.select(f"{_SENTINELS}, {_ENDLESS}"), *blanks):
        items = _items_before(element, _are_items)
        if not items and element.matches(_ENDLESS):
            items, _ = _items_at_end(child_elements(element)[::-1], _LONGEST_ASIDE, 1, _are_items)
        is_part = element.matches(f"{_WRAPPER}:not(script, link, style)")
        if items and is_part and not _is_chapter(element) and _is_in_content(element, page):
            return True
    codes = (script.text for script in page.tree.select("script:not([src], [type*=json i])"))
    return any(
        _ENDLESS_LIBRARY.search(code) or all(step.search(code) for step in _ENDLESS_SCRIPT)
        for code in codes
        if len(code) < _LONGEST_SCRIPT
    )


def _is_chapter(element: Element) -> bool:
    """True if its id only names what a text is about, such as sentinels or infinite scrolling."""
    if not (name := element.attr("id")):
        return False
    if element.matches(f"{_HEADINGS}, a, dt"):
        return True
    heading = element.select_one(_HEADINGS) if compact_text(element) else next_element(element)
    is_heading = heading is not None and heading.matches(_HEADINGS)
    return bool(heading and is_heading and _words(name) & _words(heading.text))
