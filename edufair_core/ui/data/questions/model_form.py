"""What a fitted model's file does not settle: its inputs, its output, and whom it has seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from edufair_core.data.table import Table
from edufair_core.errors import InputError
from edufair_core.modelling.fitted.contract import Input, Signature
from edufair_core.modelling.fitted.opening import EXPORT_LINES, MOST_MEGABYTES, PickleRefusedError
from edufair_core.modelling.fitted.source import IF_SEEN
from edufair_core.modelling.fitted.wiring import classes_for, columns_for, output_for
from edufair_core.study import Study
from edufair_core.study.fitted import Fitted
from edufair_core.ui.data import uploads
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import text
from edufair_core.ui.widgets.binding import bound

_SEEN = {"I do not know": None, "No, on other students": False, "Yes, on some or all": True}
_MOST_QUESTIONS = 40
REFUSED = "refused model file"


def model_uploader(
    work: Workspace, label: str, accept: Callable[[Workspace, bytes, str], None]
) -> None:
    def receive(content: bytes, name: str) -> None:
        work.view.pop(REFUSED, None)
        try:
            accept(work, content, name)
        except PickleRefusedError as error:
            work.view[REFUSED] = error.reason, EXPORT_LINES

    # Any type is let through, so that a pickle's refusal can say what to do.
    most = min(MOST_MEGABYTES, st.get_option("server.maxUploadSize"))
    uploads.uploader(label, (), receive, most)


def refusal(work: Workspace) -> None:
    """Say why the last model file was refused, until it is closed or another file comes."""
    # One container whatever it holds, or the forms below would fold up when it changes.
    with st.container():
        if REFUSED not in work.view:
            return
        reason, code = work.view[REFUSED]
        text.error(reason)
        if code:
            st.code(code, "python", wrap_lines=True)
        st.button("Close", key="close refusal", on_click=work.view.pop, args=(REFUSED, None))


@dataclass(frozen=True)
class ModelForm:
    """The questions about one model. `key` keeps its widgets apart from another model's."""

    key: str
    table: Table
    signature: Signature
    study: Callable[[], Study]
    """It gives the study as it is now, with this model as the audited one."""
    store: Callable[[dict[str, Any]], None]
    """It takes the fields of `Fitted` that change."""

    @property
    def _choices(self) -> Fitted:
        return self.study().fitted or Fitted()

    def forget_what_the_model_lacks(self) -> None:
        """Drop the choices made for an earlier model or table, for which no widget is drawn."""
        chosen, names = self._choices, {given.name for given in self.signature.inputs}
        inputs = {
            name: columns
            for name, columns in chosen.inputs.items()
            if name in names and all(map(self.table.find, columns))
        }
        known = chosen.output in [output.name for output in self.signature.outputs]
        self.store({"inputs": inputs, "output": chosen.output if known else None})
        try:
            if output := output_for(self.signature, self.study()):
                classes_for(output, self.study())
        except InputError:
            self.store({"classes": ()})

    def _columns(self) -> dict[Input, tuple[str, ...]]:
        signature, study = self.signature, self.study()
        return {own: columns_for(own, signature, self.table, study) for own in signature.inputs}

    def _is_asked(self, given: Input, columns: Sequence[str]) -> bool:
        """An open question stays in place once it is answered."""
        return not columns or given.name in self._choices.inputs

    @property
    def has_questions(self) -> bool:
        """Whether the names alone do not settle the inputs and the output."""
        is_open = output_for(self.signature, self.study()) is None or self._choices.output
        return bool(is_open) or any(self._is_asked(*own) for own in self._columns().items())

    def inputs_and_output(self) -> None:
        found = sorted(self._columns().items(), key=lambda own: not self._is_asked(*own))
        # A long list scrolls by itself, so that what follows it stays in view.
        with st.container(height=240 if len(found) > 3 else "content", border=False):
            for given, columns in found[: len(self._choices.inputs) + _MOST_QUESTIONS]:
                self._input(given, [self.table[name].name for name in columns])
        if len(self.signature.outputs) > 1:
            output = output_for(self.signature, self.study())
            st.selectbox(
                "Which output is the score?",
                [own.name for own in self.signature.outputs],
                index=None,
                **bound(f"{self.key} output", output and output.name, partial(self._set, "output")),
            )

    def _input(self, given: Input, columns: Sequence[str]) -> None:
        def store(new: str | list[str] | None) -> None:
            others = {name: own for name, own in self._choices.inputs.items() if name != given.name}
            self.store({"inputs": others | ({given.name: new} if new else {})})

        key, options = f"{self.key} input {given.name}", list(self.table.columns)
        if given.width == 1:
            choice = bound(key, next(iter(columns), None), store)
            label = text.literal(f'Column for "{given.name}"')
            st.selectbox(label, options, index=None, placeholder="Choose a column", **choice)
        else:
            label = f'The {given.width or ""} columns of "{given.name}", in the order of training'
            st.multiselect(text.literal(label), options, **bound(key, list(columns), store))

    def classes(self) -> None:
        output = output_for(self.signature, self.study())
        if output and output.classes:
            classes = list(classes_for(output, self.study()))
            st.multiselect(
                "Which class flags a student?",
                output.classes,
                **bound(f"{self.key} classes", classes, partial(self._set, "classes")),
            )

    def _set(self, field: str, value: object) -> None:
        self.store({field: value})

    def whom_it_has_seen(self, store: Callable[[bool | None], None]) -> None:
        seen = self.study().trained_on_these
        answer = next(words for words, own in _SEEN.items() if own is seen)
        st.selectbox(
            "Was it trained on these students?",
            list(_SEEN),
            help=IF_SEEN,
            **bound(f"{self.key} trained on these", answer, lambda new: store(_SEEN[new])),
        )
