"""ELLIPSE essays from the text alone: three encoders, and both first-phase debiasers."""

import sys
import time

from benchmarks.real_data import ESSAYS
from edufair_core import audit, read_table
from edufair_core.analyses.first_phase.section import FIRST_PHASE
from edufair_core.analyses.sources.section import BIAS_SOURCES
from edufair_core.cli.further_inputs import TerminalProgress

DISTILBERT = {"encoder": "distilbert-base-uncased", "max_tokens": 128}
RUNS = {
    "tfidf": {"debias": ["embedding-projection"]},
    "minilm": {"encoder": "all-MiniLM-L6-v2", "debias": ["embedding-projection"]},
    "distilbert": DISTILBERT | {"debias": ["debiased-bert"]},
}


def main() -> None:
    table = read_table(ESSAYS[0])
    print("| Encoder | Debiaser | Probe AUC, gender | Task AUC | ABROCA, gender | ABROCA, SES |")
    for name in sys.argv[1:] or RUNS:
        started = time.perf_counter()
        study = ESSAYS[1].updated(**RUNS[name])
        result = audit(table, study, sources=True, progress=TerminalProgress())
        probe = result.results.of(FIRST_PHASE).probe
        sides = (
            ("none", probe.before, result.main.original),
            (*study.debias, probe.after, result.main.final),
        )
        for debiaser, told, found in sides:
            gaps = (attribute.others[0].gaps["abroca"] for attribute in found.attributes)
            areas = " | ".join(f"{g.estimate.value:.3f} (chance {g.chance:.3f})" for g in gaps)
            auc = found.overall.figures["auc"].value
            print(f"| {name} | {debiaser} | {told.value:.3f} | {auc:.3f} | {areas} |")
        print(*result.results.of(FIRST_PHASE).notices, *result.main.final.scores.notes, sep="\n")
        for attribute, (embedding, *_) in result.results.of(BIAS_SOURCES).items():
            print(f"{attribute}: {embedding.sentence}")
        print(f"{time.perf_counter() - started:.0f} s\n", flush=True)


if __name__ == "__main__":
    main()
