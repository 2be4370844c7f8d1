"""The error that ends a run without being a usage error or a bug."""


class RunError(Exception):
    """The message names the cause and the cure; no traceback is shown."""


class ReaderGone(RunError):
    """The program that read our standard output has ended, as `head` does."""
