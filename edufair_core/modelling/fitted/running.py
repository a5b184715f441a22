"""Running the fitted models that came with a study, each as a task of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from edufair_core.cohort.build import ModelOutputs
from edufair_core.data.table import Table
from edufair_core.data.values.tidying import unique_names
from edufair_core.errors import InputError
from edufair_core.modelling.fitted.contract import FittedModel, Signature
from edufair_core.modelling.fitted.source import ModelRun
from edufair_core.modelling.fitted.wiring import wiring_for
from edufair_core.runtime.tasks import Keeper, Task
from edufair_core.study import Study


@dataclass(frozen=True, eq=False)
class SuppliedModels:
    """The `model` that is audited if the study's `fitted` is set, and its `rivals`."""

    model: FittedModel | None
    rivals: Sequence[FittedModel]
    table: Table
    study: Study
    keeper: Keeper

    @property
    def signature(self) -> Signature:
        if self.model is None:
            raise InputError("These choices audit a fitted model. Give its file (--model-file).")
        return self.keeper.run(Task("model file", self.model, self.model.signature))

    def rival_signature(self, place: int) -> Signature:
        model = self.rivals[place]
        return self.keeper.run(Task(f"rival {place} file", model, model.signature))

    def _run(self, name: str, model: FittedModel, signature: Signature, study: Study) -> ModelRun:
        """Return a model's answer for every row. Only other inputs or outputs change it."""
        wiring = wiring_for(signature, self.table, study)
        score = partial(ModelRun.of, model, signature, wiring, self.table)
        return self.keeper.run(Task(f"{name} output", (model, wiring, self.table.activity), score))

    def outputs(self) -> ModelOutputs:
        study, own, rivals, signatures = self.study, None, {}, []
        if study.fitted is not None:
            signatures.append(signature := self.signature)
            assert self.model is not None
            own = self._run("model", self.model, signature, study).read
        if (lacking := len(study.rival_models) - len(self.rivals)) > 0:
            raise InputError(
                f"These choices compare fitted models, and lack {lacking} of their files. Add each "
                "on the Models page, or with --model-file."
            )
        first = self.model.name if self.model and own else study.score or study.learner
        taken = [first, *study.rivals]
        names = unique_names([*taken, *(model.name for model in self.rivals)])[len(taken) :]
        for place, choices in enumerate(study.rival_models):
            model, signature = self.rivals[place], self.rival_signature(place)
            signatures.append(signature)
            try:
                run = self._run(f"rival {place}", model, signature, study.with_rival(choices))
            except InputError as error:
                raise InputError(
                    f'The rival model "{model.name}" cannot be run. {error} In the dashboard, '
                    "rivals are on the Models page."
                ) from None
            rivals[names[place]] = run.read
        log_is_unread = signatures and not (study.trains or any(s.reads_log for s in signatures))
        if self.table.activity is not None and log_is_unread:
            raise InputError("The model was trained without an activity log. Leave it out.")
        return ModelOutputs(own, rivals)
