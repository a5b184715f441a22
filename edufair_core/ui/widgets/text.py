"""Users' text, shown exactly as written wherever Streamlit would read it as Markdown."""

import re

import streamlit as st

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Escaping does not stop links, emoji codes and arrows. An invisible word joiner inside them does.
_JOINTS = re.compile(r"(?<=:)(?=\S)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def literal(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\1", _JOINTS.sub("\u2060", " ".join(text.split())))


def caption(text: str) -> None:
    st.caption(literal(text))


def info(text: str) -> None:
    st.info(literal(text))


def warning(text: str) -> None:
    st.warning(literal(text))


def error(text: str) -> None:
    st.error(literal(text))
