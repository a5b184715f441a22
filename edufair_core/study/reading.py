"""Corrections to how a table's file is read."""

from pydantic import BaseModel, ConfigDict


class Reading(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
