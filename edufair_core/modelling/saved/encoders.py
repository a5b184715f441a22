"""Encoding a new table's writing, embeddings or activity log with a saved model's encoder."""

from dataclasses import dataclass

from edufair_core.cohort.inputs.activity import read_log
from edufair_core.cohort.inputs.sources import Source, Texts, read_embeddings
from edufair_core.data.columns import Column
from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.contract import Encoded, Encoder, ReadyMade
from edufair_core.modelling.saved.new_table import with_trained_names
from edufair_core.runtime.progress import Progress
from edufair_core.study.activity import Activity

_MOST_NEW_SKILLS = 0.2


@dataclass(frozen=True, eq=False)
class SourceReader:
    """Finds one source in a new table, and encodes it as it was encoded in training.

    `activity` says how a log is read. Without it, the source is in the table's `columns`.
    """

    name: str
    encoder: Encoder
    columns: tuple[str, ...] = ()
    activity: dict[str, object] | None = None
    unknown_share: float = 0.0

    def read(
        self, table: Table, identifier: Column | None, until: str | None, progress: Progress
    ) -> tuple[Source, Encoded]:
        """Return the source and its vectors. A log with many unknown skills is refused."""
        source = self._source(table, identifier, until)
        encoded = self.encoder.encode(source, progress)
        if encoded.unknown_share > self.unknown_share + _MOST_NEW_SKILLS:
            raise InputError(
                f"{encoded.unknown_share:.0%} of the log's events are on skills that the model "
                "does not know. Name the skills as they were named in training, or train it again."
            )
        return source, encoded

    def _source(self, table: Table, identifier: Column | None, until: str | None) -> Source:
        if isinstance(self.encoder, ReadyMade):
            return read_embeddings(table, self.name, self.columns)
        if self.activity is None:
            return Texts(table[self.name].texts, name=self.name)
        if (log := table.activity) is None or identifier is None:
            raise InputError("The model reads an activity log. Add the new students' log.")
        spec = Activity(**(self.activity | ({"until": until} if until else {})))
        table = with_trained_names(table, filter(None, [spec.left]))
        columns = filter(None, [spec.student, spec.order, spec.skill, spec.correct])
        log = with_trained_names(log, columns)
        if spec.left not in table.columns:
            spec = spec.model_copy(update={"left": None})
        return read_log(table, log, identifier, spec)
