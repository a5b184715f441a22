"""`edufair prepare transcripts`."""

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from edufair_core.cli.options.given import given_fields
from edufair_core.cli.options.reading import reading_from
from edufair_core.cli.options.study import saved_study
from edufair_core.cli.outputs import check_outputs, write_files
from edufair_core.cli.prepared_file import check_prepared_path, prepared_bytes
from edufair_core.cli.terminal import say
from edufair_core.data.readers.reading import read_table
from edufair_core.data.table import Table
from edufair_core.errors import InputError, quoted
from edufair_core.prepare.transcripts import Preparation, study_for
from edufair_core.prepare.transcripts.preparation import changed
from edufair_core.study.transcripts import Transcripts


def run(options: Namespace) -> None:
    inputs = [options.table, options.degrees, options.students]
    check_outputs([options.out, options.save_study], [*inputs, options.study])
    check_prepared_path(options.out)
    # This command's --outcome is not an audit's, so only the file is passed on.
    saved = saved_study(options.study)
    spec = _overridden(saved.transcripts or Transcripts(), options)
    records = Table(read_table(options.table, reading=spec.reading))
    others = (
        Table(read_table(path, reading=spec.reading.of(role))) if path else None
        for role, path in (("degrees", options.degrees), ("students", options.students))
    )
    work = Preparation(records, spec, *others)
    _ask_about_grades_and_terms(work)
    prepared = Table(work.frame)
    prepared.require(spec.known_at_entry)
    files = {options.out: prepared_bytes(work.frame, options.out)}
    if options.save_study:
        study = study_for(prepared, work.settled, saved if saved.outcome else None)
        files[options.save_study] = study.to_toml().encode()
    write_files(files)
    say([*work.frame.attrs["notes"], work.loads.sentence, _scale(work), _order(work)])
    if work.counts_credits:
        say(["Credits only suggest who completed. If you have a table of degrees, use --degrees."])


def _overridden(spec: Transcripts, options: Namespace) -> Transcripts:
    given = given_fields(options, Transcripts.model_fields)
    grades: dict[str, Any] = dict(spec.grades)
    for entry in options.grade_means or ():
        parts = re.fullmatch(r"(.*)=(passed|attempted|ignored)(?::(-?\d+(?:\.\d+)?))?", entry)
        if not parts:
            raise InputError(
                "--grade-means needs GRADE=passed, attempted or ignored, then any value, such as "
                f'E=passed:0.5, and got "{entry}".'
            )
        grades[parts[1]] = {"counts": parts[2], "value": parts[3]}
    fields = _merged_majors(spec, options.merge_major or ())
    reading = reading_from(options, spec.reading)
    return changed(spec, **given, grades=grades, merged_majors=fields, reading=reading)


def _merged_majors(spec: Transcripts, entries: Sequence[str]) -> dict[str, list[str]]:
    fields = {field: list(own) for field, own in spec.merged_majors.items()}
    for entry in entries:
        major, _, field = entry.rpartition("=")
        if not (major and field):
            raise InputError(
                f'--merge-major needs MAJOR=FIELD, such as EE=Engineering, and got "{entry}".'
            )
        fields = {name: [other for other in own if other != major] for name, own in fields.items()}
        fields.setdefault(field, []).append(major)
    return fields


def _ask_about_grades_and_terms(work: Preparation) -> None:
    if problem := work.scale.problem:
        unknown = any(entry.meaning is None for entry in work.scale.entries)
        option = (
            "--grade-means GRADE=passed|attempted|ignored[:VALUE]" if unknown else "--pass-mark"
        )
        raise InputError(f"{problem} Use {option}.")
    if doubt := work.terms.doubt:
        raise InputError(
            f"{doubt} Give --term-order once for each term, earliest first. "
            f"The likeliest order is {quoted(work.terms.order, 40)}."
        )


def _scale(work: Preparation) -> str:
    meanings = [
        f"{entry.label or 'blank'} {grade.counts}"
        + ("" if grade.value is None else f" {grade.value:g}")
        for entry in work.scale.entries
        if (grade := entry.meaning)
    ]
    if span := work.scale.number_range:
        meanings.insert(0, f"numbers from {span[0]:g} to {span[1]:g}")
    return f"Grades: {'; '.join(meanings)}."


def _order(work: Preparation) -> str:
    return f"Terms, earliest first: {'; '.join(work.terms.order)}."
