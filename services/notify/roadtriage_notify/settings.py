"""The settings that notify alone reads."""

from typing import Annotated

from pydantic import AnyUrl, Field, HttpUrl, Secret, UrlConstraints

from roadtriage_core.settings import ServiceSettings


class NotifySettings(ServiceSettings):
    webhook_proxy_url: Secret[HttpUrl] | None = Field(None, description="The HTTP proxy that webhooks go out through.")
    smtp_url: (
        Secret[Annotated[AnyUrl, UrlConstraints(allowed_schemes=["smtp", "smtps"], host_required=True)]] | None
    ) = Field(None, description="`smtp://USER:PASSWORD@HOST:587`, which needs STARTTLS but on loopback, or `smtps://`.")
