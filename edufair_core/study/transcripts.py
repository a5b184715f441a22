"""How course records become one row per student."""

from pydantic import BaseModel, ConfigDict


class Transcripts(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
