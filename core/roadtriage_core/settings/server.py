"""The settings of the HTTP and gRPC servers."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

Origin = Annotated[str, Field(pattern=r"^https?://[\w.*:\[\]-]+/?$"), AfterValidator(lambda url: url.rstrip("/"))]


class ServerSettings(BaseModel):
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8080, ge=0, le=65535, description="For the pages, REST and Open311.")
    grpc_port: int | None = Field(None, ge=0, le=65535, description="By default the one after `port`.")
    public_url: Origin | None = Field(None, description="Where people reach the server, if that is behind a proxy.")
    trusted_proxies: tuple[str, ...] = Field((), description='Whose `X-Forwarded-For` to believe, as `["10.0.0.0/8"]`.')
    proxy_hops: int = Field(0, ge=0, le=10, description="How many proxies every request passes, if none is named.")
    base_map_origins: tuple[Origin, ...] = Field((), description="Other servers that the base map's style loads from.")
    anonymous_reports_per_hour: int = Field(30, ge=0, description="From one address. 0 closes the citizen's form.")
    mail_from: str | None = Field(None, pattern=r"^[^\r\n]+@[^\r\n]+$", description="The sender of residents' mail.")
