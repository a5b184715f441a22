"""CPU time of the options and of the strength slider: python -m benchmarks.options_speed"""

import sys
from statistics import median
from time import process_time

from benchmarks.real_data import DROPOUT, OULAD
from edufair_core import read_table
from edufair_core.analyses.options import trade_off as traced
from edufair_core.analyses.options.section import OPTIONS
from edufair_core.analysis import Analysis
from edufair_core.document.renderers.light.drawing import to_markup
from edufair_core.document.renderers.plotly import to_plotly

OPTIONS_TARGET, SLIDER_TARGET = 3.0, 0.2


def audited(data, *more_groups):
    path, study = data
    study = study.updated(use="support", groups=[*study.groups, *more_groups])
    analysis = Analysis.of_frame(read_table(path), study)
    assert analysis.audit.attributes
    return analysis


def timed(work):
    start = process_time()
    result = work()
    return result, process_time() - start


def options_of(analysis):
    return timed(lambda: analysis.run(OPTIONS.task_for(analysis)))


def move_slider(found, strength, others):
    """Do what the page does on each move, up to the text that is sent to the browser."""
    stop = found[0].at(strength)
    traced.stop_sentence(found[0], stop)
    for chart in (
        traced.trade_off_chart(found, found[0], stop, others),
        traced.rates_chart(found[0], stop),
        traced.roc_chart(found[0], stop),
    ):
        to_markup(chart) or to_plotly(chart).to_json()


def main():
    print(f"Dropout, first in the process: {options_of(audited(DROPOUT))[1]:.1f} s")
    usual = median(options_of(audited(DROPOUT))[1] for _ in range(3))
    print(f"Dropout, two sensitive columns: {usual:.1f} s (target: {OPTIONS_TARGET:g} s)")
    print(f"Dropout, with age too: {options_of(audited(DROPOUT, 'Age at enrollment'))[1]:.1f} s")
    analysis = audited(OULAD)
    options, seconds = options_of(analysis)
    lists = [own.remedy for own in options.trials if own.remedy.is_balanced_list]
    tasks = [traced.trade_off_task(analysis, options.attribute, remedy) for remedy in lists]
    found, tracing = timed(lambda: [analysis.run(task) for task in tasks])
    print(f"OULAD: the options take {seconds:.1f} s, and both trade-offs {tracing:.1f} s more")
    others = [(own.remedy.name, own.judgement) for own in options.trials]
    moves = [timed(lambda s=step: move_slider(found, s / 10, others))[1] for step in range(11)]
    print(f"OULAD, one move of the slider: {median(moves):.2f} s (target: {SLIDER_TARGET:g} s)")
    return bool(usual > OPTIONS_TARGET or median(moves) > SLIDER_TARGET)


if __name__ == "__main__":
    sys.exit(main())
