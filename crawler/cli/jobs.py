"""Read the jobs file of `schedule`, and check all of it before anything runs."""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from apscheduler.triggers.base import BaseTrigger
from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.conf import feed_process_params_from_cli

from ...corpus.states import read_jobs_file
from ...formats.errors import suggest
from ..addon import Addon
from ..deliver.feeds.parquet import require_pyarrow
from ..deliver.feeds.storage import gz_options
from .cron import CronTrigger
from .spider_command import arguments_of, has_arguments

_PLACEHOLDERS = {"{date}": "%Y-%m-%d", "{time}": "%Y-%m-%dT%H-%M-%S"}
_FILE_KEYS = ("jobs", "defaults", "timezone")
# A job's other keys are its spider's arguments.
_JOB_KEYS = ("cron", "output", "settings", "spider", "timezone")
_SETTINGS_FAULT = "settings must be a table, as in { DOWNLOAD_DELAY = 1 }"


@dataclass(frozen=True)
class Job:
    name: str
    spider: str
    trigger: BaseTrigger | None
    zone: tzinfo | None
    outputs: list[str]
    arguments: dict[str, str] = field(repr=False)
    settings: dict[str, str] = field(repr=False)

    def command(self, now: datetime) -> list[str]:
        words = ["crawl", self.spider]
        for output in self.outputs:
            words += ["-O", _dated(output.replace("{job}", self.name), now.astimezone(self.zone))]
        for flag, values in (("-a", self.arguments), ("-s", self.settings)):
            words += [word for name, value in values.items() for word in (flag, f"{name}={value}")]
        return words


def read_jobs(path: Path, settings: BaseSettings, needs_cron: bool) -> list[Job]:
    """Return the file's jobs. Raises UsageError, which lists every fault."""
    try:
        file = read_jobs_file(path)
    except ValueError as error:
        raise UsageError(str(error)) from None
    zone = file.others.get("timezone")
    unknown = [key for key in file.others if key not in _FILE_KEYS]
    faults = [f"unknown key {key}; {suggest(key, _FILE_KEYS)}" for key in unknown]
    if not file.jobs:
        raise UsageError("\n".join([*faults, "it has no job; add a table such as [jobs.docs]"]))
    jobs, known = [], set[str]()
    for name, own in file.jobs.items():
        inherited = file.defaults.keys() - own.keys()
        parser = _JobParser({"timezone": zone} | file.table_of(name), inherited, settings)
        jobs.append(parser.job(name, needs_cron))
        known |= parser.known_arguments
        faults += [f"job {name}: {line}" for fault in parser.faults for line in fault.splitlines()]
    # With no spider loaded, every default would seem mistyped.
    faults += _faults_of_defaults(file.defaults, known) if known else []
    if faults := faults + _shared_paths(jobs):
        raise UsageError("\n".join(faults))
    return jobs


def _faults_of_defaults(defaults: Mapping[str, Any], arguments: Set[str]) -> list[str]:
    known = sorted({*_JOB_KEYS, *arguments})
    faults = [f"unknown key {key}; {suggest(key, known)}" for key in defaults if key not in known]
    if not isinstance(defaults.get("settings", {}), dict):
        faults.append(_SETTINGS_FAULT)
    return [f"defaults: {fault}" for fault in faults]


class _JobParser:
    """Builds one job from its table, collecting its faults instead of stopping at the first."""

    def __init__(self, table: dict[str, Any], inherited: Set[str], settings: BaseSettings) -> None:
        """`inherited` are the table's keys that come from the defaults."""
        self._table, self._inherited = table, inherited
        self._settings = settings
        self.faults: list[str] = []
        # Those of all spiders that the job could have named.
        self.known_arguments: set[str] = set()

    def job(self, name: str, needs_cron: bool) -> Job:
        zone = self._zone(self._table.pop("timezone"))
        trigger = self._trigger(self._table.pop("cron", None), zone, needs_cron)
        spider, outputs = str(self._table.pop("spider", "harvest")), self._table.pop("output", [])
        outputs = [str(output) for output in (outputs if type(outputs) is list else [outputs])]
        settings = self._table.pop("settings", {})
        if not isinstance(settings, dict):
            self.faults.append(_SETTINGS_FAULT)
            settings = {}
        # Joined with commas, as other lists are, they would pass for one URL.
        if isinstance(self._table.get("url"), list) and len(self._table["url"]) > 1:
            self.faults.append("url takes one URL; list several in a file, and name that as urls")
        job = Job(name, spider, trigger, zone, outputs, _as_typed(self._table), _as_typed(settings))
        self._check_spider(job)
        self._check_outputs(job)
        return job

    def _zone(self, name: object) -> tzinfo | None:
        known = {zone.lower(): zone for zone in available_timezones()} if name else {}
        if name and str(name).lower() not in known:
            self.faults.append(f"unknown timezone {name}; write one like Europe/Berlin or UTC")
        return ZoneInfo(known[str(name).lower()]) if str(name).lower() in known else None

    def _trigger(self, cron: object, zone: tzinfo | None, is_needed: bool) -> BaseTrigger | None:
        if cron is None and not is_needed:
            return None
        try:
            trigger = CronTrigger(str(cron or ""), zone)
            if trigger.get_next_fire_time(None, datetime.now(UTC)):
                return trigger
            self.faults.append("cron: no such day exists")
        except ValueError as error:
            self.faults.append(f"cron: {error}")
        return None

    def _check_spider(self, job: Job) -> None:
        # The job's own settings may name its spider's module.
        settings = self._settings.copy()
        settings.setdict(job.settings, "cmdline")
        Addon.update_pre_crawler_settings(settings)
        try:
            loader = get_spider_loader(settings)
        except ImportError as error:
            self.faults.append(f"SPIDER_MODULES: {error}")
            return
        spiders = map(loader.load, loader.list())
        self.known_arguments = {each.name for spider in spiders for each in arguments_of(spider)}
        if job.spider not in loader.list():
            self.faults.append(
                f"no spider is called {job.spider}; {suggest(job.spider, loader.list())}"
            )
        # A user's own spider takes any argument, as in Scrapy.
        elif has_arguments(spider := loader.load(job.spider)):
            for name in self._inherited - {each.name for each in arguments_of(spider)}:
                job.arguments.pop(name, None)
            self._check_arguments(job, spider)

    def _check_arguments(self, job: Job, spider: Any) -> None:
        if job.arguments.get("urls") == "-":
            self.faults.append("argument urls: a job has no standard input; name a file")
            return
        try:
            spider.validate(job.arguments)
        except UsageError as error:
            self.faults.append(str(error))

    def _check_outputs(self, job: Job) -> None:
        if not job.outputs:
            self.faults.append('it needs an output, as in output = "feeds/{job}-{date}.jsonl"')
        for output in job.outputs:
            try:
                self._check_format(output)
            except UsageError as error:
                self.faults.append(f"output {output}: {error}")
            unknown = set(re.findall(r"\{\w*\}", output)) - {"{job}", *_PLACEHOLDERS}
            self.faults += [
                f"output: {name} is not {{job}}, {{date}} or {{time}}" for name in unknown
            ]

    def _check_format(self, output: str) -> None:
        try:
            feeds = feed_process_params_from_cli(self._settings, [], overwrite_output=[output])
        except UsageError:
            raise UsageError("it must end in .jsonl, .json, .csv, .xlsx or .parquet") from None
        if any(gz_options(uri, options)["format"] == "parquet" for uri, options in feeds.items()):
            require_pyarrow()


def _as_typed(values: Mapping[str, object]) -> dict[str, str]:
    """Return TOML's values as they would be typed on a command line."""

    def typed(value: object) -> str:
        if isinstance(value, dict):
            return json.dumps(value, default=str)
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    return {name: typed(value) for name, value in values.items()}


def _dated(output: str, now: datetime) -> str:
    for placeholder, spelling in _PLACEHOLDERS.items():
        output = output.replace(placeholder, spelling)
    # Scrapy's own placeholders, such as %(time)s, are left to it.
    return re.sub("%%|%-?[A-Za-z]", lambda code: now.strftime(code[0]), output)


def _shared_paths(jobs: list[Job]) -> list[str]:
    """Find jobs that share a state or an output, and so would overwrite each other's work."""
    owners: dict[Path, str] = {}
    faults = []
    for job in jobs:
        outputs = [name.replace("{job}", job.name) for name in job.outputs if "%(" not in name]
        for name in filter(None, (job.arguments.get("state"), *outputs)):
            if (owner := owners.setdefault(Path(name).resolve(), job.name)) != job.name:
                faults.append(f"jobs {owner} and {job.name} both use {name}; give each its own")
    return faults
