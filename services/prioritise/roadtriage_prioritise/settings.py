"""The settings that prioritise alone reads."""

from typing import Literal

from pydantic import Field

from roadtriage_core.settings import ServiceSettings


class PrioritiseSettings(ServiceSettings):
    max_cluster_width_m: float = Field(
        1000, ge=10, le=100_000, description="The most between two defects of a cluster."
    )
    clustering: Literal["hdbscan", "kmeans"] = Field("hdbscan", description="`kmeans` has no width limit.")
