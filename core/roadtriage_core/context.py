"""The collaborators of a stage, with the back end of each seam chosen by its setting."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

import sqlalchemy as sql

from roadtriage_core.bus import Bus, LocalBus, events
from roadtriage_core.database import Database
from roadtriage_core.database.schema import require_current
from roadtriage_core.database.shared_tables import city
from roadtriage_core.database.stalls import StallWatch
from roadtriage_core.errors import UserError
from roadtriage_core.inference import Model, Models
from roadtriage_core.loops import Supervisor
from roadtriage_core.settings import Settings
from roadtriage_core.store import FolderStore, Store
from roadtriage_core.store.bucket import BucketStore
from roadtriage_core.store.photos import Photos

Shared = TypeVar("Shared")
DATABASE_FILE, STORE_FOLDER = "roadtriage.db", "photos"
_TIMEZONE = sql.select(city.c.value).where(city.c.name == "timezone")
MAX_IN_HAND = 64  # The events at the front of a lane, which the last process may have been examining when it ended.


@dataclass
class Context:
    settings: Settings
    database: Database
    bus: Bus
    photos: Photos
    supervisor: Supervisor = field(default_factory=Supervisor)
    _models: Models | None = None
    _shared: dict[object, object] = field(default_factory=dict)
    _opening: threading.Lock = field(default_factory=threading.Lock)

    @cached_property
    def stalls(self) -> StallWatch:
        return StallWatch(self.database)

    def model(self, name: str) -> Model:
        """The runtime is opened on first use: most services, and a run without photos, need none."""
        with self._opening:
            self._models = self._models or _open_models(self.settings)
        return self._models.get(name)

    def shared(self, make: Callable[["Context"], Shared]) -> Shared:
        """The one thing of its kind that all the services in this process use."""
        with self._opening:
            if make not in self._shared:
                self._shared[make] = make(self)
            return cast(Shared, self._shared[make])

    def chosen_timezone(self) -> ZoneInfo | None:
        """The setting's, or else the one that an administrator chose in the console."""
        if "timezone" in self.settings.model_fields_set:
            return self.settings.timezone
        with self.database.read_autocommit() as connection:
            name = connection.scalar(_TIMEZONE)
        return ZoneInfo(name) if name else None

    def timezone(self) -> ZoneInfo:
        return self.chosen_timezone() or self.settings.timezone

    def close(self) -> None:
        self.bus.close()
        if self._models:
            self._models.close()
        self.photos.store.close()
        self.database.close()


def open_context(settings: Settings) -> Context:
    """Opens the lasting archive, and takes up the work that was unfinished when it was last open."""
    with ExitStack() as on_error:
        database = on_error.enter_context(closing(open_database(settings)))
        require_current(database)
        photos, supervisor = Photos(on_error.enter_context(closing(open_store(settings)))), Supervisor()
        context = Context(settings, database, _open_bus(settings, database, supervisor), photos, supervisor)
        on_error.pop_all()
    return context


def open_existing(settings: Settings) -> Context:
    require_archive(settings)
    return open_context(settings)


def require_archive(settings: Settings) -> None:
    """For a command that would mislead if it made an empty archive in the wrong place."""
    if not settings.database_url and not (settings.data_dir / DATABASE_FILE).is_file():
        raise UserError(f"There is no data folder {settings.data_dir}; give the server's as ROADTRIAGE_DATA_DIR.")


def open_database(settings: Settings) -> Database:
    if url := settings.database_url:
        limits = settings.database_connections, settings.max_transaction_idle_s
        return Database.on_server(url.get_secret_value(), *limits)
    return Database.in_file(_folder(settings) / DATABASE_FILE)


def open_store(settings: Settings) -> Store:
    return BucketStore(settings.store_url) if settings.store_url else FolderStore(_folder(settings) / STORE_FOLDER)


def _folder(settings: Settings) -> Path:
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot use the data folder {settings.data_dir}: {error.strerror}.") from error
    return settings.data_dir


def _open_bus(settings: Settings, database: Database, supervisor: Supervisor) -> Bus:
    if settings.nats_url:
        from roadtriage_core.bus.jetstream.bus import NatsBus

        return NatsBus(settings, database, supervisor)

    def unfinished() -> list[events.Event]:
        with database.read() as connection:
            return events.unfinished(connection)

    bus = LocalBus(unfinished)
    place_in_lane: defaultdict[object, Iterator[int]] = defaultdict(count)
    bus.publish([replace(it, again=next(place_in_lane[it.stage, it.background]) < MAX_IN_HAND) for it in unfinished()])
    return bus


def _open_models(settings: Settings) -> Models:
    if settings.triton_url:
        from roadtriage_core.inference.triton_client import TritonModels

        return TritonModels(settings.triton_url)
    from roadtriage_core.inference.embedded_models import EmbeddedModels

    return EmbeddedModels(settings.models_dir, settings.precision, settings.workers)
