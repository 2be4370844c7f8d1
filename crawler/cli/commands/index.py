"""`index`: build a corpus's search index now, with its vectors if the extra `meaning` is there."""

import argparse
import sys
from pathlib import Path
from time import monotonic

from ....corpus.extras import install_extra
from ....corpus.search.embedding import DEFAULT_MODEL, has_runtime
from ....corpus.search.indexing import build_indexes
from ..output import for_terminal
from ..state_command import StateCommand, WrongUsage, only_corpus

# In seconds: how often progress is shown on a terminal, and in a log.
_TERMINAL_PACE, _LOG_PACE = 0.5, 30


class Command(StateCommand):
    def syntax(self) -> str:
        return "CORPUS [--model NAME]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--model",
            metavar="NAME",
            help=f"On Hugging Face, or a folder (default: the last one used, or {DEFAULT_MODEL})",
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        corpus = Path(only_corpus(args))
        if opts.model is not None and not has_runtime():
            raise WrongUsage(f"--model needs an extra: {install_extra('meaning')}")
        done = build_indexes(corpus, opts.model, _EmbeddingProgress())
        for problem in done.problems:
            _say(for_terminal(f"index: {problem}"))
        if done.model:
            _say(
                f"Indexed {done.chunks:,} chunks, and embedded {done.embedded:,} with {done.model}"
            )
        else:
            _say(f"Indexed {done.chunks:,} chunks by their words.")
            _say(f"To search by meaning too, {install_extra('meaning')}, and then this again.")
        self.exitcode = 1 if done.problems else 0


class _EmbeddingProgress:
    """Shows how far the embedding is: in one line on a terminal, and now and then in a log."""

    def __init__(self) -> None:
        self._started = self._shown = 0.0

    def __call__(self, done: int, due: int) -> None:
        now, is_terminal = monotonic(), sys.stderr.isatty()
        self._started = self._started if done else now
        is_soon = now - self._shown < (_TERMINAL_PACE if is_terminal else _LOG_PACE)
        if not due or (is_soon and 0 < done < due):
            return
        self._shown, line = now, f"Embedding: {done:,} of {due:,} chunks"
        if 0 < done < due:
            line += f", about {(now - self._started) * (due - done) / done / 60:.0f} min to go"
        if is_terminal:
            print(f"\r{line}\x1b[K", end="\n" * (done == due), file=sys.stderr, flush=True)
        else:
            _say(line)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
