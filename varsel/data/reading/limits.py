"""The sizes of table that are accepted."""

from varsel.model.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 250_000_000


def check_size(source: str, rows: int, columns: int) -> None:
    sizes = ("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS)
    for what, size, limit in sizes:
        if size > limit:
            raise InputError(f"There are {size:,} {what} in {source}; the limit is {limit:,}.")
