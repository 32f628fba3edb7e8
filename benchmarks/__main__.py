"""`python -m benchmarks [--data DIR] [NAME...]` prints a Markdown table for each benchmark."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

NAMES = (
    "pipeline",
    "memory",
    "one_report",
    "retrieval",
    "lookup",
    "duplicates",
    "ranking",
    "serve",
    "archive",
    "imports",
    "stress",
    "map",
    "addresses",
    "streets",
    "planning",
    "condition",
    "surveys",
    "scale",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(NAMES)}; by default all")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the real photos and requests")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder; docs/performance.md says what it must hold")
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    for name in options.names or NAMES:
        # A process for each, so that none inherits another's threads, caches or memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            rows = pool.submit(resolve_name(f"benchmarks.{name}:run"), options.data.resolve()).result()
        print(f"\n## {name}\n\n| what | measured | target |\n|---|---|---|")
        print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
