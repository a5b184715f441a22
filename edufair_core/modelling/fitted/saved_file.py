"""A model that EduFair saved, as a fitted model to audit on other students."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edufair_core.errors import InputError
from edufair_core.modelling.fitted.contract import (
    Answer,
    Feed,
    FittedModel,
    Input,
    ModelFile,
    Output,
    Predict,
    Signature,
    Wiring,
)
from edufair_core.modelling.saved.file import parse_model
from edufair_core.modelling.saved.model import SavedModel
from edufair_core.modelling.saved.new_table import NewTableChecks
from edufair_core.runtime.progress import Progress


@dataclass(frozen=True, eq=False)
class LoadedModel(FittedModel):
    name: str
    model: SavedModel

    def signature(self, progress: Progress) -> Signature:
        model = self.model
        if model.reads_log or model.pretrained:
            raise InputError(
                f"{self.title} needs an activity log or a pretrained encoder. Score the students "
                "with Predict, and audit that column of scores."
            )
        return Signature(
            tuple(Input(name, "as given") for name in model.needed_columns),
            (Output("score"),),
            description=model.description[:1000],
            cutoff=None if model.predicts_marks else model.cutoff,
            scale=model.scale,
            identifier=model.id_column,
            reads_writing=bool(model.readers),
        )

    def load(self, wiring: Wiring) -> Predict:
        def predict(feed: Feed, checks: bool = False) -> Answer:
            columns = {own.name: feed[name] for own, (name,) in wiring.inputs}
            if wiring.identifier and self.model.id_column:
                columns.setdefault(self.model.id_column, feed[wiring.identifier])
            # These notices reach the report, so they must not quote a student's value.
            found = NewTableChecks(as_given=not checks, notices=[], quotes_values=False)
            score, own_cutoff = self.model.checked_scores(pd.DataFrame(columns), found)
            own = None if np.isnan(own_cutoff).all() else own_cutoff
            return Answer(score, own, tuple(found.notices), found.unscored)

        return predict


class SavedFile(ModelFile):
    def _loaded(self) -> LoadedModel:
        return LoadedModel(self.name, parse_model(self.content, self.name))

    def signature(self, progress: Progress) -> Signature:
        return self.run(lambda own: self._loaded().signature(own), progress)

    def load(self, wiring: Wiring) -> Predict:
        return self._loaded().load(wiring)
