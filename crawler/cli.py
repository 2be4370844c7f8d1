"""The `sitesheaf` command: Scrapy's command line with our settings, from any folder."""

import os

_DEFAULTS = "sitesheaf.crawler.settings"


def main(words: list[str] | None = None) -> None:
    from scrapy.cmdline import execute
    from scrapy.utils.conf import init_env
    from scrapy.utils.project import get_project_settings

    from .addon import Addon

    # A settings module that scrapy.cfg or the environment names adds to ours.
    init_env(os.environ.get("SCRAPY_PROJECT", "default"))
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", _DEFAULTS)
    settings = get_project_settings()
    settings.setmodule(_DEFAULTS, "addon")
    Addon.update_pre_crawler_settings(settings)
    execute(words and ["sitesheaf", *words], settings)
