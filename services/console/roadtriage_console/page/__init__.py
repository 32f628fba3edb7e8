from pathlib import Path


def write_page(folder: Path, *, base_map_url: str | None, notice: str | None) -> None:
    (folder / "index.html").write_text("")
