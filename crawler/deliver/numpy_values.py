"""Turn NumPy's numbers and arrays into Python's, which every feed and the state can hold."""

import sys
from typing import Any

from itemadapter import ItemAdapter, is_item

from ...corpus.records import Record, Result


def convert_fields(item: Any) -> Any:
    """Convert the fields of an item in place, and return it. Anything else passes unchanged."""
    # Where nothing has imported NumPy there are no such values, and looking for them takes time.
    if "numpy" in sys.modules and is_item(item):
        # `vars` also has the attributes that a pipeline has added.
        fields = vars(item) if isinstance(item, Record | Result) else ItemAdapter(item)
        for name, value in list(fields.items()):
            if _holds_numpy(value):
                fields[name] = without_numpy(value)
    return item


def without_numpy(value: Any) -> Any:
    """Return the value with Python's numbers and lists in place of NumPy's, at any depth."""
    if not _holds_numpy(value):
        return value
    if isinstance(value, list | tuple | set):
        return list(map(without_numpy, value))
    if is_item(value):
        pairs = ItemAdapter(value).items()
        return {without_numpy(key): without_numpy(member) for key, member in pairs}
    # The widest floats have no Python type, so `tolist` would leave them as they are.
    plain = (value.astype(float) if value.dtype.kind == "f" else value).tolist()
    return without_numpy(plain) if value.dtype.hasobject else plain


def _holds_numpy(value: Any) -> bool:
    if (numpy := sys.modules.get("numpy")) is None:
        return False
    if isinstance(value, numpy.generic | numpy.ndarray):
        return True
    if isinstance(value, str | int | float | None):
        return False
    if isinstance(value, list | tuple | set):
        return any(map(_holds_numpy, value))
    if isinstance(value, dict):
        return any(map(_holds_numpy, (*value, *value.values())))
    return is_item(value) and any(map(_holds_numpy, ItemAdapter(value).values()))
