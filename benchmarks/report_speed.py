"""A report with every section, once the results exist: python -m benchmarks.report_speed"""

import sys
import time
from dataclasses import replace
from statistics import median

import pypdfium2

from edufair_core import audit, compare, compare_models, find_drivers
from edufair_core.tables.examples import EXAMPLES

TARGET = 5.0


def full_result(**changes):
    """The simulated school, with everything that the pages can add to a report."""
    example = EXAMPLES["simulated"]
    table, study = example.load(), example.study.updated(**changes)
    result = audit(table, study.updated(debias=["group-cutoffs"]), explain=True, sources=True)
    contents = replace(
        result.contents,
        comparison=compare(table, study).contents.comparison,
        models=compare_models(table, study).contents.models,
    )
    question = {"factor": "Attendance (%)", "subsamples": 2}
    drivers = find_drivers(table, study.updated(drivers=question))
    return replace(
        result, contents=contents, drivers=drivers, study=result.study.updated(drivers=question)
    )


if __name__ == "__main__":
    result, seconds = full_result(), []
    for _ in range(5):
        started = time.perf_counter()
        pdf = replace(result).to_pdf()
        seconds.append(time.perf_counter() - started)
    print(f"{len(pypdfium2.PdfDocument(pdf))} pages: the first time {seconds[0]:.1f} s, ", end="")
    print(f"median {median(seconds):.1f} s (target {TARGET:g})")
    sys.exit(seconds[0] > TARGET)
