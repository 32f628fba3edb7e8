"""Replaces an earlier run's output only once the new one is whole, and never touches a file of the user's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from roadtriage_console.exports.folder import NAMES
from roadtriage_core.errors import UserError
from roadtriage_core.output import OUTPUT_MARKER

OUR_PICTURE = re.compile(r"[0-9a-f]{32}\.(jpg|png)")


@contextmanager
def staged_output(out: Path, inputs: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """Gives a scratch folder, and an empty one whose NAMES move into `out` at the end."""
    _check(out, inputs)
    try:
        created = not out.exists()
        out.mkdir(parents=True, exist_ok=True)
        try:
            with TemporaryDirectory(prefix=".unfinished-", dir=out) as name:
                scratch, results = Path(name), Path(name) / "results"
                (scratch / OUTPUT_MARKER).touch()
                results.mkdir()
                yield scratch, results
                # A file that the user has put among ours stays.
                for folder in ("masks", "photos"):
                    for path in (out / folder).glob("*"):
                        if not OUR_PICTURE.fullmatch(path.name):
                            path.replace(results / folder / path.name)
                (out / OUTPUT_MARKER).touch()
                for each in NAMES:
                    with suppress(FileNotFoundError):
                        (out / each).replace(scratch / each)
                    (results / each).replace(out / each)
        finally:
            if created and not any(out.iterdir()):
                out.rmdir()
    except OSError as error:
        raise UserError(f"Cannot write the results to {out}: {error}.") from error


def _check(out: Path, inputs: Sequence[Path]) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"--out must be a folder, and {out} is a file.")
    for path in inputs:
        if path.resolve() == out.resolve() or any(
            path.resolve().is_relative_to(out.resolve() / name) for name in NAMES
        ):
            raise UserError(
                f"The results would be written over or among the input {path}; give another folder as --out."
            )
    taken = [name for name in NAMES if (out / name).exists()]
    if taken and not (out / OUTPUT_MARKER).exists():
        raise UserError(f"{out} already has {', '.join(taken)}, which roadtriage did not write; give another --out.")
