"""An argument parser that raises InputError, and shows the study's defaults in its help."""

import argparse
from typing import Any, NoReturn

from edufair_core.errors import InputError


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=_Help, **options)
        self._given: set[argparse.Action] = set()

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._given.clear()
        return super().parse_known_args(args, namespace)

    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> Any:
        """Refuse a second use of an option, of which argparse would silently keep the last."""
        if action in self._given and not isinstance(action, argparse._AppendAction):
            hint = ". To compare scores, use `edufair models`" if action.dest == "score" else ""
            self.error(f"{' or '.join(action.option_strings)} can be given only once{hint}")
        self._given.add(action)
        return super()._get_values(action, arg_strings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _Help(argparse.HelpFormatter):
    """Fills in "{default}" from the field that an option sets."""

    def _get_help_string(self, action: argparse.Action) -> str | None:
        if action.help is None or "{default}" not in action.help:
            return action.help
        return action.help.format(default=_default_of(action.dest))


def _default_of(field: str) -> object:
    # Imported late, so that `edufair --help` does not wait for pydantic.
    from edufair_core.study import Resilience, Study
    from edufair_core.study.drivers import Drivers
    from edufair_core.study.report import Report
    from edufair_core.study.transcripts import Transcripts

    parts = Study, Drivers, Report, Resilience, Transcripts
    return next(part.model_fields[field].default for part in parts if field in part.model_fields)
