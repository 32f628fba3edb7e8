"""The collaborators of a stage, with the back end of each seam chosen by its setting."""

import threading
from dataclasses import dataclass, field

from roadtriage_core import events, tables
from roadtriage_core.bus import Bus, LocalBus
from roadtriage_core.database import Database
from roadtriage_core.errors import UserError
from roadtriage_core.inference import Model, Models
from roadtriage_core.photos import Photos
from roadtriage_core.settings import Settings
from roadtriage_core.store import FolderStore


@dataclass
class Context:
    settings: Settings
    database: Database
    bus: Bus
    photos: Photos
    _models: Models | None = None
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def model(self, name: str) -> Model:
        """The runtime is opened on first use: most services, and a run without photos, need none."""
        with self._opening:
            self._models = self._models or _open_models(self.settings)
        return self._models.get(name)

    def close(self) -> None:
        self.bus.close()
        if self._models:
            self._models.close()
        self.database.close()


def open_context(settings: Settings) -> Context:
    """Opens the lasting archive, and takes up the work that was unfinished when it was last open."""
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot use the data folder {settings.data_dir}: {error.strerror}.") from error
    database = Database.in_file(settings.data_dir / "roadtriage.db")
    with database.write() as connection:
        tables.metadata.create_all(connection)
    bus = LocalBus()
    with database.read() as connection:
        bus.publish(events.unfinished(connection))
    return Context(settings, database, bus, Photos(FolderStore(settings.data_dir / "photos")))


def _open_models(settings: Settings) -> Models:
    from roadtriage_core.openvino_models import OpenVinoModels

    return OpenVinoModels(settings.models_dir, settings.precision)
