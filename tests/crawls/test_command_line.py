"""The `sitesheaf` command: its short forms, help and mistakes."""

from importlib.metadata import version
from pathlib import Path
from pkgutil import iter_modules

import pytest
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

from sitesheaf.crawler.cli import commands as command_modules
from sitesheaf.crawler.cli.dispatch import own_command
from sitesheaf.crawler.cli.listings import LISTINGS, overview
from sitesheaf.crawler.cli.project import Project, ProjectParser
from support.command import sitesheaf
from support.server import page

URL = "http://127.0.0.1/"
SPIDERS = ("harvest", "files", "fetch", "extract", "links", "metadata")


@pytest.fixture
def settings():
    settings = Settings()
    settings.setmodule("sitesheaf.crawler.settings")
    return settings


@pytest.fixture
def commands(settings):
    """Every spider and every module of commands, whether or not it is listed."""
    modules = [module.name for module in iter_modules(command_modules.__path__)]
    found = {
        name: own_command(name) or Project(settings).find(name)
        for name in (*SpiderLoader(settings).list(), *modules)
    }
    for command in found.values():
        command.settings = settings
    return found


@pytest.fixture
def parsed(commands):
    """The spider's arguments that a command line stands for. Nothing is run."""

    def parsed(line):
        name, *words = line.split()
        options, operands = ProjectParser(name, commands[name]).read(words)
        commands[name].process_options(operands, options)
        return options.spargs

    return parsed


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        (f"harvest {URL} --max-pages 3 -O a.csv", {"url": URL, "max_pages": "3"}),
        (f"harvest --max_pages=3 {URL} -a keep=all", {"url": URL, "max_pages": "3", "keep": "all"}),
        (f"harvest {URL} --exclude a,b --exclude c", {"url": URL, "exclude": "a,b,c"}),
        (f"harvest --accept-changes {URL}", {"url": URL, "accept_changes": "true"}),
        (f"harvest {URL} --accept-changes", {"url": URL, "accept_changes": "true"}),
        (f"harvest --accept-changes false {URL}", {"url": URL, "accept_changes": "false"}),
        (f"fetch {URL}a --timeout 1s {URL}b", {"url": [f"{URL}a", f"{URL}b"], "timeout": "1s"}),
        (f"fetch --url {URL}a --url {URL}b", {"url": [f"{URL}a", f"{URL}b"]}),
        ("links - -o -:json", {"urls": "-"}),
        ("links --urls list.txt", {"urls": "list.txt"}),
        ("files --ocr never -- -odd.pdf", {"path": "-odd.pdf", "ocr": "never"}),
    ],
)
def test_flags_stand_for_arguments(parsed, line, arguments):
    assert parsed(line) == arguments


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("harvest", "give a URL"),
        ("files", "name a file"),
        ("files a.pdf b.pdf", "in quotes"),
        (f"files {URL}", "sitesheaf harvest"),
        ("fetch report.pdf", "report.pdf is a local file"),
        ("fetch - --urls list.txt", "either"),
    ],
)
def test_a_wrong_operand_is_explained(parsed, line, message):
    Path("report.pdf").touch()
    with pytest.raises(UsageError, match=message):
        parsed(line)


def test_a_mistyped_flag_gets_a_suggestion_and_its_value_is_not_repeated(parsed, capsys):
    with pytest.raises(SystemExit, match="2"):
        parsed(f"fetch {URL} --pasword=hunter2")
    message = capsys.readouterr().err
    assert message.startswith("sitesheaf fetch: unknown flag --pasword; did you mean --password?")
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("word", "message"),
    [("harvset", "did you mean harvest?"), ("shell", "`scrapy shell`"), (URL, "`harvest` for")],
)
def test_an_unknown_command_is_explained(settings, word, message):
    assert message in Project(settings).unknown_command(word)


def test_help_is_ours_and_has_every_argument(commands):
    helps = {name: ProjectParser(name, command).format_help() for name, command in commands.items()}
    assert commands.keys() == LISTINGS.keys()
    for name, text in helps.items():
        assert text.startswith(f"usage: sitesheaf {name}")
        assert f"\n  {name} " in overview(LISTINGS)
        assert f"example:\n  sitesheaf {name}" in text
    for name in SPIDERS:
        for argument in commands[name]._spider.arguments.model_fields.keys() - {"url", "path"}:
            assert f"\n  --{argument.replace('_', '-')} " in helps[name]
    harvest = " ".join(helps["harvest"].split())
    assert all(f"(default: {value})" in harvest for value in ("30s", "30d", "100MB", "main"))
    assert "--history TIME" in harvest
    assert sitesheaf("--version").stdout == f"sitesheaf {version('sitesheaf')}\n"


def test_the_short_form_runs_the_spider(serve):
    site = serve({"/": page("<h1>Tides</h1><p>High water is at noon.</p>")})
    done = sitesheaf("harvest", site.origin, "--format", "markdown", "--state", "state")
    assert (done.status, done.item["change"]) == (0, "new")
    assert done.item["content"].startswith("# Tides")
    both = sitesheaf("fetch", site.origin, site.url("/missing"), "--on-error", "continue")
    assert {path: item["status"] for path, item in both.by_path.items()} == {
        "": 200,
        "/missing": 404,
    }
    wrong = sitesheaf("harvest", site.origin, "--format", "markdwn")
    assert wrong.status == 2
    assert "did you mean markdown?" in wrong.stderr


def test_a_mistake_in_scrapys_flags_gives_no_traceback():
    for flags, message in (
        (["-L", "loud"], "loud is not a log level"),
        (["-L", "info", "--logfile", "missing/run.log"], "cannot write the log missing/run.log"),
    ):
        done = sitesheaf("files", ".", *flags)
        assert done.status == 2
        assert done.stderr.startswith(f"sitesheaf files: {message}")


def test_a_users_commands_and_spiders_add_to_ours():
    Path("mine/commands").mkdir(parents=True)
    Path("mine/commands/__init__.py").touch()
    Path("scrapy.cfg").write_text("[settings]\ndefault = mine.settings\n")
    Path("mine/settings.py").write_text(
        "COMMANDS_MODULE = 'mine.commands'\nSPIDER_MODULES = ['mine.spiders']\n"
    )
    Path("mine/spiders.py").write_text(
        "import scrapy\nclass Quiet(scrapy.Spider):\n    name = 'quiet'\n"
        "    async def start(self):\n        yield {'word': self.word}\n"
    )
    Path("mine/commands/greet.py").write_text(
        "from scrapy.commands import ScrapyCommand\nclass Greet(ScrapyCommand):\n"
        "    def short_desc(self): return 'Say hello'\n"
        "    def run(self, args, opts): print('hello', *args)\n"
    )
    listed = sitesheaf("--help").stdout
    assert all(f"\n  {name} " in listed for name in ("greet", "harvest", "report", "crawl"))
    assert sitesheaf("greet", "--loudly").stdout == "hello --loudly\n"
    assert sitesheaf("crawl", "quiet", "-a", "word=hush", "-o", "-:jsonl").item == {"word": "hush"}
