"""Reads an uploaded layer in a process of its own.

GDAL would hold up every other request while it reads, keep the memory afterwards, and take the server along if it
crashed on a damaged file.
"""

import multiprocessing
import os
import threading
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from roadtriage_contracts.layers import LayerKind
from roadtriage_core.errors import UserError

if TYPE_CHECKING:
    from roadtriage_streets.layer_files.building import ReadLayer

_one_at_a_time = threading.Lock()


def read_apart(kind: LayerKind, path: Path, chosen: Mapping[str, str], remembered: Mapping[str, str]) -> "ReadLayer":
    with _one_at_a_time, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(_read, kind, path, chosen, remembered).result()
        except BrokenExecutor as error:
            raise UserError("The file could not be read: it is damaged, or needs more memory than there is.") from error


def _read(kind: LayerKind, path: Path, chosen: Mapping[str, str], remembered: Mapping[str, str]) -> "ReadLayer":
    from roadtriage_streets.layer_files.reader import read_layer

    for name in ("no_proxy", "NO_PROXY"):  # It would let GDAL past the proxy that keeps it off the network.
        os.environ.pop(name, None)
    return read_layer(kind, path, chosen, remembered)
