"""Where the pages' files are."""

from pathlib import Path

# A wheel holds the files inside this package, and a checkout in frontend/.
_PACKAGED = Path(__file__).parent / "static"
STATIC = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "frontend" / "static"
