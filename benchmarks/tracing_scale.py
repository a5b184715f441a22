"""A whole five-fold audit with DKT+ on a simulated log of a million answers."""

import resource
import sys
import time

from edufair_core import audit
from edufair_core.analyses.first_phase.section import FIRST_PHASE
from edufair_core.data.examples.catalogue import EXAMPLES
from edufair_core.data.examples.tutoring import simulated_tutoring


def main():
    students, log = simulated_tutoring(students=5020, answers=200, skills=100)
    started = time.perf_counter()
    result = audit(
        students, EXAMPLES["tutoring"].study.updated(activity={"tracer": "dkt+"}), activity=log
    )
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF)
    print(*result.results.of(FIRST_PHASE).sentences, sep="\n")
    megabytes = usage.ru_maxrss / 1024
    print(f"{len(log):,} answers: {seconds:.0f} s (target 600), {megabytes:,.0f} MB (4,096)")
    return seconds > 600 or megabytes > 4096


if __name__ == "__main__":
    sys.exit(main())
