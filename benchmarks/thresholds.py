"""Double each of the PDF reader's thresholds in turn, and check that a test then fails.

python -m benchmarks.thresholds [NAME…]
"""

import os
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from sitesheaf.formats.layout import tolerances as layout
from sitesheaf.formats.pdf import tolerances as reading

_TESTS = sorted(map(str, Path(__file__).parents[1].glob("tests/formats/test_pdf*.py")))
_THRESHOLDS = [(own, name) for own in (layout, reading) for name in vars(own) if name.isupper()]
_MODULES = {name: module for module, name in _THRESHOLDS}


def pass_tests(doubled: str | None = None) -> bool:
    """Run the tests in a child process, in which that threshold is doubled."""
    if (child := os.fork()) == 0:
        if doubled:
            setattr(_MODULES[doubled], doubled, 2 * getattr(_MODULES[doubled], doubled))
        # The tests of thresholds come first, since they are the likeliest to fail.
        ordered = sorted(_TESTS, key=lambda path: "thresholds" not in path)
        with redirect_stdout(StringIO()):
            status = pytest.main(["-x", "-p", "no:cacheprovider", "--tb=no", *ordered])
        os._exit(status)
    return os.waitpid(child, 0)[1] == 0


def main() -> None:
    if len(_MODULES) < len(_THRESHOLDS):
        sys.exit("Two thresholds have the same name.")
    names = sys.argv[1:] or list(_MODULES)
    if unknown := [name for name in names if name not in _MODULES]:
        sys.exit(f"No such threshold: {' '.join(unknown)}")
    if not pass_tests():
        sys.exit("The tests fail as they are.")
    unguarded = [name for name in names if pass_tests(name)]
    print(f"Doubling fails a test for {len(names) - len(unguarded)} of {len(names)} thresholds.")
    if unguarded:
        sys.exit(f"No test notices: {' '.join(unguarded)}")


if __name__ == "__main__":
    main()
