"""The options by which `roadtriage run` is told how to read a table, and its account of how it did."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from roadtriage_core.errors import UserError

if TYPE_CHECKING:
    from roadtriage_ingest.rows.options import TableOptions
    from roadtriage_ingest.rows.summary import TableSummary

MOST_VALUES_SHOWN = 12
FLAGS = {"columns": "--column", "types": "--type", "statuses": "--status"}


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tables")
    for name, metavar, about in (
        ("columns", "NAME=HEADING", "which column is which, as created=OPEN_DT"),
        ("types", "TYPE=CLASS", "what a type means: a class of damage, or `other` to set its rows aside"),
        ("statuses", "STATUS=MEANING", "what a status means: open, repaired, duplicate, not_ours or no_action"),
    ):
        group.add_argument(FLAGS[name], dest=name, type=pair, action="append", default=[], metavar=metavar, help=about)
    group.add_argument("--crs", metavar="CODE", help="the system of projected coordinates, as EPSG:2278")
    group.add_argument("--dates", choices=["day-first", "month-first"], help="how to read 03/04/2026, if in doubt")


def table_options(arguments: argparse.Namespace) -> "TableOptions":
    from pydantic import ValidationError

    from roadtriage_ingest.rows.options import TableOptions

    given = {name: dict(getattr(arguments, name)) for name in FLAGS}
    day_first = arguments.dates and arguments.dates == "day-first"
    try:
        return TableOptions.model_validate(given | {"crs": arguments.crs, "day_first": day_first})
    except ValidationError as error:
        causes = " or ".join(it["msg"].removeprefix("Value error, ") for it in error.errors()[:2])
        raise UserError(f"{FLAGS.get(str(error.errors()[0]['loc'][0]), '--crs')}: {causes}.") from None


def describe(table: "TableSummary") -> Iterator[str]:
    """Lines for the terminal. The table's own words are quoted, so that none acts as a control sequence."""
    if table.error:
        yield f"{table.name}: {table.error}"
        return
    projected = f", coordinates in {table.crs}" if table.crs else ""
    rows = "1 row" if table.row_count == 1 else f"{table.row_count:,} rows"
    yield f"{table.name}: {rows}, times in {table.timezone}{projected}."
    yield "  Columns: " + ", ".join(f"{name}={'+'.join(map(repr, it))}" for name, it in table.columns.items())
    types = [(it.value, it.count, it.meaning or "road damage") for it in table.types if it.meaning != "other"]
    others = [(it.value, it.count, "") for it in table.types if it.meaning == "other"]
    statuses = [(it.value, it.count, str(it.meaning)) for it in table.statuses if it.meaning]
    unknown = [(it.value, it.count, "") for it in table.statuses if not it.meaning]
    for title, values, advice in (
        ("Types", types, ""),
        ("Set aside as other services", others, " `--type TYPE=pothole` makes one count."),
        ("Statuses", statuses, ""),
        ("Not understood, and so open", unknown, " `--status STATUS=repaired` says what one means."),
    ):
        shown = [f"{value!r} ({count:,}{meaning and f', {meaning}'})" for value, count, meaning in values]
        more = f" and {len(shown) - MOST_VALUES_SHOWN:,} more" if shown[MOST_VALUES_SHOWN:] else ""
        if shown:
            yield f"  {title}: {', '.join(shown[:MOST_VALUES_SHOWN])}{more}.{advice}"
    yield from (f"  {remark}" for remark in table.remarks)


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs an = between the name and its meaning")
    return name.strip(), value.strip()
