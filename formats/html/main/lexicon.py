"""Map words and class names to concepts, such as `~share` and `#menu`.

The network sees the concept, so what it learns from one word holds for its synonyms. The rules use
the concepts of an element's names as its roles.
"""

import re
from functools import lru_cache

from ..outline import Label

# Words of a block's opening. Those of Chinese and Japanese are two characters long.
_TEXT_CONCEPTS = {
    "share": """share shares sharing teilen partager compartir condividi delen udostępnij
        поделиться 分享 转发 微信 微博 扫码 共有 facebook twitter tweet whatsapp pinterest
        linkedin instagram xing telegram youtube rss print drucken imprimer imprimir 打印
        follow folgen folge suivez síguenos 关注""",
    "comment": """comment comments kommentar kommentare kommentieren commentaire commentaires
        comentario comentarios commenti komentarze комментарии комментарий 评论 留言 跟帖 コメ
        responses trackback pingback""",
    "reply": """reply replies antworten antwort répondre responder rispondi odpowiedz ответить
        回复 回答 返信 quote zitieren 引用 举报 点赞 likes gefällt says sagt wrote schrieb""",
    "member": """joined posts member messages reputation beiträge mitglied registriert 积分
        帖子 主题 楼主 会员 等级 威望 金币""",
    "legal": """© copyright copyrights rights reserved privacy terms imprint disclaimer
        impressum datenschutz datenschutzerklärung agb nutzungsbedingungen vorbehalten mentions
        légales confidentialité privacidad derechos prywatności 版权 声明 免责 转载 隐私 许可
        备案 著作""",
    "cookie": """cookie cookies consent accept akzeptieren zustimmen einwilligung zustimmung
        accepter aceptar javascript browser navigateur navegador""",
    "related": """related recommended popular trending latest recent similar ähnliche verwandte
        neueste meistgelesen beliebte empfehlungen interessieren similaires récents
        relacionados relacionadas correlati похожие 相关 推荐 热门 最新 排行 热点 精选 関連
        人気""",
    "account": """login logout register signup password anmelden einloggen registrieren
        passwort connexion sesión accedi zaloguj войти 登录 注册 密码 ログ""",
    "subscribe": """subscribe subscription subscriber newsletter newsletters inbox abonnieren
        abo abonnement abonnez suscríbete iscriviti подписаться 订阅 donate spenden spende
        unterstützen 下载 客户""",
    "credit": """photo photograph image credit getty caption foto fotos bild bilder dpa imago
        bildquelle crédit imagen zdjęcie фото 图片 图源 供图 摄影 写真""",
    "source": """source sources quelle quellen fuente fonte źródło источник 来源 编辑 责编 责任
        审核 校对 原标 出典""",
    "byline": """author posted published updated autor autorin veröffentlicht aktualisiert
        geschrieben auteur publié publicado autore автор 作者 发表 发布 记者""",
    "more": """more read continue weiterlesen mehr lesen weitere lire suite leer leggi czytaj
        читать 更多 阅读 查看 点击 展开 続き click klicken""",
    "tags": """tags tag tagged category categories topics filed archive archives schlagwörter
        schlagworte kategorie kategorien themen archiv catégories étiquettes etiquetas
        categorías tagi теги 标签 分类 关键 タグ""",
    "advert": """advertisement advertising advert sponsored ad ads anzeige werbung publicité
        publicidad pubblicità reklama реклама 广告 推广 広告 affiliate""",
    "contact": """contact email e-mail phone tel fax kontakt telefon contacto contatti контакты
        联系 电话 邮箱 地址""",
    "shop": """cart basket checkout buy shipping price warenkorb kaufen versand preis panier
        carrito 购买 价格""",
    "steps": """next previous prev back top home skip menu search weiter zurück nächster
        vorheriger startseite suche menü suivant précédent accueil siguiente anterior inicio
        назад 上一 下一 返回 首页 搜索""",
    "ago": """ago minutes hours min minuten stunden uhr heures hace 小时 分钟 天前 月前 年前""",
    "contents": "contents inhaltsverzeichnis inhalt sommaire índice содержание 目录 目次",
}
# Parts of class names and ids. They are sought within words, as in `relatedposts`.
_NAME_CONCEPTS = {
    "menu": r"nav|menu|crumb|pager|paginat|toolbar|topbar|skip",
    "foot": r"foot(?!note)|contentinfo|copyright|colophon|legal|disclaim|fuss(?!note)",
    "side": r"\ba?side|side(?:bar|nav|menu|box|col)|(?:left|right)side|widget|\brail|seitenleiste",
    "share": r"shar[ei]|social|sozial|addthis|follow|\bprint",
    "comment": r"[ck]omment|disqus|respond|\bcmt|pinglun",
    "related": r"relat|recomm|popular|trending|similar|teaser|\bmore|\bhot|rank|latest|recent",
    "advert": r"\bads?\b|advert|sponsor|promo|banner|werbung|anzeige|\bcta\b|outbrain|taboola",
    "notice": r"cookie|consent|gdpr|modal|popup|overlay|dialog|privacy|paywall",
    "signup": r"newsletter|subscri|signup|login|regist|donat|\bform\b",
    "author": r"author|autor|byline|\bbio|profile|avatar|\buser|signature|editor\b",
    "meta": r"meta|\bdate|\btime|\btags?\b|categor|\binfo\b|source",
    "caption": r"caption|credit|figure|gallery|photo|\bpic|slide",
    "hidden": r"hidden|\bhide|invisible|tooltip|dropdown",
    "body": r"prose|markdown|wysiwyg|\brte\b|bodytext",
    "message": r"message|\brepl[yi]|answer|thread|topic|forum|cooked|postmessage",
    "product": r"product|produkt|price|\bspec|descri",
    "footnote": r"footnote|endnote|fussnote",
    "contents": r"\btoc\b|toctree",
}
# Names that may be written as several words.
_NAME_PHRASE = re.compile(
    r"(?P<body>(?:article|entry|post|story|news|blog|main|rich|page) ?(?:content|body|text|txt))"
    r"|(?P<hidden>sr only|screen reader)|(?P<contents>table of content)"
)

CONCEPT_OF_WORD = {
    spelling: f"~{concept}"
    for concept, words in _TEXT_CONCEPTS.items()
    for word in words.split()
    for spelling in (word, f"{word}:", f"{word},", f"{word}.", f"({word}", f"({word}:")
}
# A word is searched between spaces, since alternatives that open with `\b` are slow to try.
_NAME_PATTERNS = {
    f"#{concept}": re.compile(parts.replace(r"\b", " "))
    for concept, parts in _NAME_CONCEPTS.items()
}
_ANY_NAME_PART = re.compile("|".join(each.pattern for each in _NAME_PATTERNS.values()))

_LONGEST_NAMES = 200
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
# A post's classes name its subjects, as in `tag-social-media`, which says nothing of its role.
_SUBJECT_NAME = re.compile(r"(?:tag|category|admonition|has|no|with|is)-")

# Roles. A manual may leave out FURNITURE; other texts may leave out all INSERTS.
FURNITURE = frozenset("<footer> <form> #menu #foot #share #advert #signup #notice".split())
INSERTS = FURNITURE | frozenset(
    "<nav> <header> <dialog> #side #comment #related #author #meta #hidden".split()
)
PICTURES = frozenset({"<aside>", "<figure>", "<figcaption>", "#caption"})
FOOTNOTES = frozenset({"#footnote"})
_ROLES = INSERTS | PICTURES | FOOTNOTES


def label_words(label: Label) -> list[str]:
    """Return the tag, the concepts and the words: `<div>`, `#menu`, `.top`, `.nav`."""
    tag, *names = label
    concepts, words = [], []
    written = " ".join(filter(None, names))[:_LONGEST_NAMES].split()
    for its_concepts, its_words in map(_name_words, written):
        concepts += its_concepts
        words += its_words
    return [f"<{tag}>", *dict.fromkeys(concepts + words)]


@lru_cache(20_000)
def roles_of(label: Label) -> frozenset[str]:
    """Return the roles in an element's names. Its id, often made from a heading, is ignored."""
    return _roles((label[0], label[1], label[-1]))


@lru_cache(20_000)
def possible_roles(label: Label) -> frozenset[str]:
    """Return the roles, counting the id too if that is one word or the element's only name."""
    identifier, classes = label[-2:]
    return (
        _roles(label) if identifier and (identifier.isalpha() or not classes) else roles_of(label)
    )


@lru_cache(20_000)
def _name_words(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the concepts and the words of one class name or id."""
    spaced = " ".join(_NAME_WORD.findall(name)).lower()
    words = spaced.split()
    concepts = sum(map(_word_concepts, words), ())
    if phrase := _NAME_PHRASE.search(spaced):
        concepts += (f"#{phrase.lastgroup}",)
    dotted = tuple([f".{word}" for word in words])
    return ((), dotted) if _SUBJECT_NAME.match(name) else (concepts, dotted)


@lru_cache(20_000)
def _word_concepts(word: str) -> tuple[str, ...]:
    if not _ANY_NAME_PART.search(word := f" {word} "):
        return ()
    return tuple(concept for concept, pattern in _NAME_PATTERNS.items() if pattern.search(word))


def _roles(label: Label) -> frozenset[str]:
    return _ROLES.intersection(label_words(label))
