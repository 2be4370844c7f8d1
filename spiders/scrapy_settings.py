"""Honour or refuse the settings of the Scrapy components that ours replace. None is ignored.

`RedirectMiddleware`, `SizeMiddleware` and the harvest read their own switches.
"""

import logging
from dataclasses import replace

from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from ..corpus.urls import host_of, origin
from ..crawler.download.hosts import is_under, normal_domain
from .web_arguments import WebArguments

logger = logging.getLogger(__name__)

_REFERER = "Referer goes only to its own origin; REFERER_ENABLED=0 stops that too"
_REFRESH = "only an immediate refresh is followed; METAREFRESH_ENABLED=0 stops that too"
# What to do instead of changing each of these.
_UNSUPPORTED = {
    "DEPTH_PRIORITY": "a harvest has its own order; use the argument max_depth or max_pages",
    "DEPTH_STATS_VERBOSE": "`sitesheaf explain` shows what became of each URL",
    "METAREFRESH_IGNORE_TAGS": _REFRESH,
    "METAREFRESH_MAXDELAY": _REFRESH,
    "REFERRER_POLICIES": _REFERER,
    "REFERRER_POLICY": _REFERER,
    "ROBOTSTXT_PARSER": "use ROBOTSTXT_USER_AGENT, or the argument exclude",
    "URLLENGTH_LIMIT": "use the argument exclude",
}
_CONSOLES = ("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED")


def apply_settings(settings: BaseSettings, args: WebArguments) -> None:
    """Fill in the arguments that settings stand for. An argument that was given wins.

    Raises UsageError for a setting of this run that can have no effect.
    """
    for name, advice in _UNSUPPORTED.items():
        default, given = getattr(default_settings, name), settings[name]
        # Scrapy wraps a dictionary in an object, and `-s` gives every value as text.
        is_default = given == default or str(given) == str(default)
        if not is_default and (default or given not in ("0", 0)):
            _refuse(settings, name, advice)
    for name in filter(settings.getbool, _CONSOLES):
        _refuse(settings, name, "a console would expose the run's secrets; use -L DEBUG")
    _lower_limit(settings, "DEPTH_LIMIT", args, "max_depth")
    _lower_limit(settings, "DOWNLOAD_MAXSIZE", args, "max_response_size")
    _lower_limit(settings, "DOWNLOAD_MAXSIZE", args, "max_document_size")
    if settings["HTTPAUTH_USER"] or settings["HTTPAUTH_PASS"]:
        _add_basic_authentication(settings, args)


def _refuse(settings: BaseSettings, name: str, advice: str) -> None:
    """Refuse a setting of this run. Only warn of a project's, which its other spiders may need."""
    message = f"the setting {name} has no effect here: {advice}"
    if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]:
        raise UsageError(message)
    logger.warning("%s", message)


def _lower_limit(settings: BaseSettings, name: str, args: WebArguments, argument: str) -> None:
    """Lower an argument's default to a setting. What is meant for other spiders never raises it."""
    if argument not in type(args).model_fields or argument in args.model_fields_set:
        return
    try:
        limit = settings.getint(name)
    except (TypeError, ValueError):
        raise UsageError(f"{name} takes a whole number; or use the argument {argument}") from None
    # In Scrapy, 0 is no limit.
    if limit > 0:
        setattr(args, argument, min(limit, getattr(args, argument) or limit))


def _add_basic_authentication(settings: BaseSettings, args: WebArguments) -> None:
    """Treat the user and password as if they stood in each named URL of HTTPAUTH_DOMAIN."""
    if not settings.getpriority("HTTPAUTH_DOMAIN"):
        advice = "set HTTPAUTH_DOMAIN too, or put the user and password into the argument url"
        _refuse(settings, "HTTPAUTH_USER" if settings["HTTPAUTH_USER"] else "HTTPAUTH_PASS", advice)
        return
    try:
        domain = settings["HTTPAUTH_DOMAIN"] and normal_domain(settings["HTTPAUTH_DOMAIN"])
    except ValueError as error:
        _refuse(settings, "HTTPAUTH_DOMAIN", str(error))
        return
    pair = f"{settings['HTTPAUTH_USER'] or ''}:{settings['HTTPAUTH_PASS'] or ''}"
    # Scrapy sends Latin-1, and fails on what that lacks.
    userinfo = pair.encode("latin-1" if max(pair) <= "\xff" else "utf-8", "surrogateescape")
    with_own = {origin(named.url) for named in args.named_urls if named.userinfo}
    is_used = False
    for index, named in enumerate(args.named_urls):
        if not named.problem and (not domain or is_under(host_of(named.url), [domain])):
            is_used = True
            if origin(named.url) not in with_own:
                args.named_urls[index] = replace(named, userinfo=userinfo)
    if not is_used:
        _refuse(settings, "HTTPAUTH_DOMAIN", "it covers no URL that was named; name one as url")
