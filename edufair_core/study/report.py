"""What a report says besides the results. None of it changes a number."""

from typing import Literal

from pydantic import ConfigDict, Field

from edufair_core.study.choices import Choices
from edufair_core.study.fields import Several
from edufair_core.vocabulary import Chapter, Paper

Purpose = Literal["admission", "assessment", "level", "proctoring", "other"]


class Governance(Choices):
    """The user's answers. Each field's description is its question; None or "" is no answer."""

    model_config = ConfigDict(str_strip_whitespace=True)

    purpose: Purpose | None = Field(None, description="What does the prediction help to decide?")
    process: str = Field("", description="In which process is it used, how often and for how long?")
    harms: str = Field("", description="What harm could a wrong prediction do, and to whom?")
    steers: bool | None = Field(None, description="Does it steer access to opportunities?")
    minors: bool | None = Field(None, description="Are any of the students under 18?")
    set_beforehand: bool | None = Field(
        None, description="Were the measure and tolerance set before the results were seen?"
    )
    overseer: str = Field("", description="Who reads the predictions, and who can overrule them?")
    trained: bool | None = Field(None, description="Do those people know the model's limits?")
    review: str = Field("", description="Who audits the model, and how often?")
    logs: bool | None = Field(None, description="Are its predictions logged and monitored?")
    informed: bool | None = Field(None, description="Are students told that it is used?")
    appeal: str = Field("", description="How can a student get an explanation, and appeal?")


class Report(Choices):
    model_config = ConfigDict(str_strip_whitespace=True)

    title: str = Field("", max_length=200)
    author: str = Field("", max_length=200)
    institution: str = Field("", max_length=200)
    paper: Paper = "a4"
    omit: Several[Chapter] = ()
    governance: Governance = Governance()
