"""Open the store that the `harvest` and `files` spiders commit to."""

from contextlib import closing

from ..crawler.run import Run
from ..crawler.state.corpus import Store
from ..crawler.state.database import open_database
from ..crawler.state.folder import exclusive_state
from ..crawler.state.recipe import recipe
from .arguments.corpus import CorpusArguments


def open_store(run: Run, spider: str, args: CorpusArguments, starts: list[str]) -> Store:
    run.state_folder = folder = args.state or run.scratch
    opening = exclusive_state(folder) if args.state else closing(open_database(folder, False))
    database = run.resources.enter_context(opening)
    how_read = (
        recipe(run.options, args.model_dump(include={"render", "wait_for"})) if args.state else None
    )
    return Store(database, spider, args.plan(starts), how_read, args.emit == "changes")
