"""How to install one of the package's extras. It is not on PyPI, so its name would not do."""


def install_extra(extra: str) -> str:
    return f"run `pip install '.[{extra}]'` in the sitesheaf checkout"
