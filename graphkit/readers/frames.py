"""Data frames."""

from typing import Any


def rows_of(data: Any) -> Any:
    """The rows of a polars or pandas frame as dicts. Anything else is returned as it is."""
    if hasattr(data, "iter_rows"):
        return data.iter_rows(named=True)
    if hasattr(data, "notna") and hasattr(data, "columns"):
        # pandas has three kinds of gap, and one of them cannot even be compared.
        return data.astype(object).where(data.notna(), None).to_dict("records")
    return data
