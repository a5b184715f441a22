"""The question that three-stage inference answers."""

from pydantic import BaseModel, ConfigDict


class Drivers(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
