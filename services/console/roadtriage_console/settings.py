"""The settings that the console alone reads."""

from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, model_validator

from roadtriage_core.settings import ServiceSettings

ScopeName = Literal["submit", "read", "operate", "admin", "originals", "crew"]
Issuer = Annotated[str, Field(pattern=r"^(https://|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$))")]


class ConsoleSettings(ServiceSettings):
    oidc_issuer: Issuer | None = Field(None, description="The OpenID Connect provider through which staff sign in.")
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_groups: dict[str, list[ScopeName]] = Field(
        {}, description='The scopes of each group, as `{"Roads": ["read"]}`.'
    )
    oidc_groups_claim: str = Field("groups", description="The claim that lists a person's groups.")
    oidc_scope: str = Field("openid profile email", description="What the provider is asked for.")

    @model_validator(mode="after")
    def _sign_in_is_whole(self) -> Self:
        if self.oidc_issuer and not (self.oidc_client_id and self.oidc_groups):
            raise ValueError("oidc_issuer also needs oidc_client_id and oidc_groups")
        return self
