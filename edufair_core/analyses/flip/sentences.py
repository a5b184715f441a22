"""The flip test in words and as a table."""

from collections.abc import Sequence

import pandas as pd

from edufair_core.analyses.flip.counts import Flip
from edufair_core.errors import quoted

TITLE = "If only the group were different"
METHOD = (
    "This is a flip test. The model scores each student again as a member of each other group, "
    "with all else and the cut-off unchanged. It shows direct use of a group, and not its proxies."
)
_MOST_MOVES = 12


def flip_sentence(flip: Flip) -> str:
    name, others = flip.grouping.name, [own for own in flip.columns if own != flip.grouping.name]
    through = f" (changed in {quoted(flip.columns)})" if others else ""
    if not flip.changed:
        return (
            f'The model uses "{name}"{through}. Changing only that moves scores, but none of the '
            f"{flip.rows:,} decisions at this cut-off."
        )
    return (
        f'The model uses "{name}"{through}: changing only that changes {flip.changed:,} of '
        f"{flip.rows:,} decisions."
    )


def flip_sentences(flips: Sequence[Flip]) -> list[str]:
    """Give a sentence for each column that the model uses, and one for all the others."""
    used = sorted((flip for flip in flips if flip.used), key=lambda flip: -flip.changed)
    sentences = [flip_sentence(flip) for flip in used]
    if unused := [flip.grouping.name for flip in flips if not flip.used]:
        sentences.append(
            f"The model makes no direct use of {quoted(unused)}, so changing only that changes no "
            "decision. Other columns can still stand in for it: see the proxies under Sources of "
            "bias."
        )
    return sentences


def moves_table(flip: Flip) -> pd.DataFrame:
    """List the changes of group that alter the most decisions."""
    labels = flip.grouping.labels
    lines = [
        [labels[move.start], labels[move.end]]
        + [f"{count:,}" for count in (move.rows, move.newly_flagged, move.no_longer_flagged)]
        for move in flip.moves[:_MOST_MOVES]
    ]
    columns = ["Group", "Scored as", "Decisions", "Newly flagged", "No longer flagged"]
    return pd.DataFrame(lines, columns=columns)
