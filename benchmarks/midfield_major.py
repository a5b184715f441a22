"""The major of MIDFIELD's completers: python -m benchmarks.midfield_major"""

import time

from benchmarks.midfield_data import prepared_midfield
from edufair_core import compare_models
from edufair_core.analyses.classes.exports import models_table
from edufair_core.analyses.classes.section import CLASS_MODELS
from edufair_core.prepare.transcripts.prepared import QUESTIONS

if __name__ == "__main__":
    table, study = prepared_midfield()
    started = time.perf_counter()
    result = compare_models(table, study.updated(**QUESTIONS["major"], model="random-forest"))
    print(*result.findings, models_table(result.results.of(CLASS_MODELS)).to_string(), sep="\n")
    for tallies in result.main.audit.tallies.values():
        for own in (own for own in tallies if own.group.n >= study.min_group_size):
            accuracies = own.accuracy.value, own.top_accuracy.value
            print(own.group.label, f"{own.group.n:,}", *(f"{value:.1%}" for value in accuracies))
    print(f"{time.perf_counter() - started:.0f} s")
