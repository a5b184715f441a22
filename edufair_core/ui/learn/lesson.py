"""A lesson on the page. The address says which one; the visitor's workspace is never used."""

from functools import partial

import streamlit as st

from edufair_core.lessons.catalogue import LESSONS
from edufair_core.lessons.lesson import Control, Lesson
from edufair_core.ui.shell import navigation
from edufair_core.ui.widgets import binding, display, text

_IDS = list(LESSONS)


def _open(lesson_id: str) -> None:
    st.query_params["lesson"] = lesson_id


def _name(lesson_id: str) -> str:
    return text.literal(f"{_IDS.index(lesson_id) + 1}. {LESSONS[lesson_id].title}")


def chosen_lesson() -> Lesson:
    asked: str = st.query_params.get("lesson", "")
    if asked not in LESSONS:
        if asked:
            st.info("That link names no lesson, so here is the first.")
        # The address stays as it is. Going back to it would otherwise lead here again.
        asked = _IDS[0]
    st.segmented_control(
        "Lesson",
        _IDS,
        format_func=_name,
        required=True,
        label_visibility="collapsed",
        **binding.bound("learn lesson", asked, _open),
    )
    return LESSONS[asked]


def _setting(lesson: Lesson, control: Control) -> str:
    key, options = f"learn {lesson.id} {control.label}", list(control.options)
    current: str = st.session_state.setdefault(key, control.default)
    if control.kind == "button":
        following = options[(options.index(current) + 1) % len(options)]
        st.button(control.label, on_click=partial(st.session_state.update, {key: following}))
    elif control.kind == "slider":
        st.select_slider(control.label, options, key=key, persist_state="session")
    else:
        st.selectbox(
            control.label,
            options,
            format_func=lambda option: option.partition(": ")[0],
            key=key,
            persist_state="session",
        )
        if note := current.partition(": ")[2]:
            text.caption(note)
    return current


def show(lesson: Lesson) -> None:
    st.subheader(lesson.question, anchor=False)
    st.text(lesson.scene)
    controls, words = st.columns([2, 3], gap="large")
    with controls:
        chosen = [_setting(lesson, control) for control in lesson.controls]
    with words, st.spinner("Auditing the simulated school"):
        answer = lesson.answer(*chosen)
    with words, st.container(border=True, gap="xsmall"):
        st.markdown(f"**{text.literal(answer.lead)}**")
        st.text("\n".join(answer.details))
        if answer.unsettled:
            st.caption("“Cannot tell” means that a gap is neither shown nor ruled out.")
    display.charts(f"learn {lesson.id}", *answer.charts)
    st.info(f"**Takeaway.** {text.literal(lesson.takeaway)}")
    if later := _IDS[_IDS.index(lesson.id) + 1 :]:
        label = f"Next: {LESSONS[later[0]].title}"
        st.button(label, type="primary", on_click=_open, args=(later[0],))
    else:
        navigation.link("data", "Now audit an example, or your own table")
