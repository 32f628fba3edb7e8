"""The settings that notify alone reads."""

from pydantic import Field, HttpUrl, Secret

from roadtriage_core.settings import ServiceSettings


class NotifySettings(ServiceSettings):
    webhook_proxy_url: Secret[HttpUrl] | None = Field(None, description="The HTTP proxy that webhooks go out through.")
