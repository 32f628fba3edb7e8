"""The settings of the HTTP and gRPC servers."""

from pydantic import BaseModel, Field


class ServerSettings(BaseModel):
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8080, ge=0, le=65535, description="For the pages, REST and Open311.")
    grpc_port: int | None = Field(None, ge=0, le=65535, description="By default the one after `port`.")
    public_url: str | None = Field(None, description="Where people reach the server, if that is behind a proxy.")
    anonymous_reports_per_hour: int = Field(30, ge=0, description="From one address. 0 closes the citizen's form.")
    media_hosts: tuple[str, ...] = Field((), description="The only hosts that an Open311 `media_url` is fetched from.")
