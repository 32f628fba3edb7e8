"""Every setting: those that are shared, and each service's own."""

import os
from typing import Any, Self

from pydantic import ValidationError, model_validator
from pydantic_settings import SettingsError

from roadtriage_console.settings import ConsoleSettings
from roadtriage_core import settings as shared
from roadtriage_core.errors import UserError
from roadtriage_core.settings import PREFIX
from roadtriage_dedupe.settings import DedupeSettings
from roadtriage_ingest.settings import IngestSettings
from roadtriage_notify.settings import NotifySettings
from roadtriage_prioritise.settings import PrioritiseSettings


class Settings(shared.Settings, IngestSettings, DedupeSettings, PrioritiseSettings, NotifySettings, ConsoleSettings):
    @model_validator(mode="after")
    def _mail_is_whole(self) -> Self:
        if bool(self.smtp_url) != bool(self.mail_from):
            raise ValueError("smtp_url and mail_from need each other")
        return self


def load_settings(**overrides: Any) -> Settings:
    """The environment's settings, under those `overrides` that are not None."""
    known = {PREFIX + name.upper() for name in Settings.model_fields}
    if unknown := sorted(name for name in os.environ if name.startswith(PREFIX) and name not in known):
        raise UserError(f"There is no setting {', '.join(unknown)}; docs/settings.md lists them.")
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        problems = (": ".join([*map(str, problem["loc"][:1]), problem["msg"]]) for problem in error.errors())
        raise UserError(f"A setting is not valid. {'; '.join(problems)}") from None
    except SettingsError as error:
        raise UserError(f"A setting is not valid JSON: {error}") from None
