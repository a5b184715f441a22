"""The options in the findings, the JSON, the brief and the report."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from edufair_core.analyses.appendix import Run
from edufair_core.analyses.options import sentences
from edufair_core.analyses.options.result import MOST_CARDS, Option, Options
from edufair_core.analyses.options.trying import options_task
from edufair_core.analyses.section import REMEDIES, Protected, Section, Topic
from edufair_core.auditing.exports.judgement_json import judgement_json
from edufair_core.auditing.measures.figure_kinds import WANTED_FLAGS
from edufair_core.auditing.sentences import change
from edufair_core.document import blocks
from edufair_core.document.blocks import Block
from edufair_core.document.json import Json
from edufair_core.study import Study
from edufair_core.vocabulary import GROUP_NEEDS


def _section(options: Options, protected: Protected) -> Section:
    """Remedies are judged on groups that may be shown, so there is nothing to withhold."""
    study = protected.audit.study
    options = sentences.beside_further_gap(options, protected.audit, protected.original_further_gap)
    offered, answer = options.offered(study), _answer(options, study)
    return Section(
        "options",
        lambda: {"options": _json(options, study)},
        partial(_blocks, options, study) if offered else None,
        [answer],
        run=Run("audit", ("options",)),
        brief=partial(_brief, options, study, is_decided=protected.debiased is not None),
        printed=lambda: [[answer], options_table(offered)] if offered else [[answer]],
        advice="" if protected.debiased or options.why_none else _advice(options, study),
    )


OPTIONS = Topic(_section, options_task, "options")


def _answer(options: Options, study: Study) -> str:
    parts = (
        sentences.the_gap(options),
        sentences.headline(options, study),
        sentences.what_would_help(options, study),
    )
    return " ".join(filter(None, parts))


def _advice(options: Options, study: Study) -> str:
    best = next((own.remedy for own in options.offered(study) if own.is_recommended), None)
    if best is None:
        # Where a flag may do harm, adding students to the list is no safeguard.
        safeguard = "overrule a flag"
        if study.use in WANTED_FLAGS:
            safeguard = "add students whom the list misses"
        return f"No standard option is recommended, so let staff {safeguard}."
    advice = f"Decide whether the first option is worth its price: {best.name}."
    if best.group_use != "none" and study.group_use is None:
        advice += " It uses students' groups, so first ask whether your institution allows that."
    return advice


def options_table(offered: Sequence[Option]) -> pd.DataFrame:
    lines = [
        (
            f"{option.remedy.name}. {option.remedy.about}",
            f"{sentences.status(option)}: {change.gap_from_to(option.judgement)}",
            change.price(option.judgement),
            sentences.model_note(option.remedy) or GROUP_NEEDS[option.remedy.group_use],
        )
        for option in offered
    ]
    return pd.DataFrame(
        lines, columns=["What you would do", "The gap", "The price", "A student's group"]
    )


def _brief(options: Options, study: Study, is_decided: bool) -> list[blocks.Part]:
    """Once a remedy has been applied, the others are left to the evidence."""
    if is_decided:
        return []
    offered, answer = options.offered(study), blocks.Paragraph(_answer(options, study))
    if not offered:
        return [blocks.Part(REMEDIES, [answer])]
    table = blocks.Table.of(options_table(offered[:MOST_CARDS]))
    return [
        blocks.Part(REMEDIES, [answer, table], [blocks.Paragraph(sentences.HOW_JUDGED, quiet=True)])
    ]


def _blocks(options: Options, study: Study) -> Iterator[Block]:
    offered = options.offered(study)
    yield blocks.Paragraph(
        " ".join([_answer(options, study), *change.unit_note(offered[0].judgement)])
    )
    yield blocks.Table.of(options_table(offered))
    told = [option for option in offered if option.is_recommended] or offered[:1]
    yield blocks.Bullets(
        [f"{o.remedy.name}. {' '.join(sentences.in_full(o, study))}" for o in told]
    )


def _json(options: Options, study: Study) -> Json:
    offered = options.offered(study)
    return {
        "attribute": options.attribute,
        "lead_metric": options.metric,
        "group_use": study.group_use,
        "answer": _answer(options, study),
        "recommended": [option.remedy.id for option in offered if option.is_recommended],
        "tried": [_option_json(option, study) for option in offered],
        "not_run": {remedy.id: why for remedy, why in options.skipped(study).items()},
    }


def _option_json(option: Option, study: Study) -> Json:
    remedy = option.remedy
    applied = remedy.applied_to(study).to_dict()
    return {
        "id": remedy.id,
        "name": remedy.name,
        "group_use": remedy.group_use,
        "study": {name: applied[name] for name in remedy.changes},
        "shortfall": option.shortfall.name.lower() if option.shortfall else None,
        "price": change.price(option.judgement),
    } | judgement_json(option.judgement)
