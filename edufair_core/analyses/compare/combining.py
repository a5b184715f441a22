"""Recipes from the best single methods, as Li and colleagues (2025) build them."""

from collections.abc import Sequence
from itertools import product

from edufair_core.analyses.compare.leaderboard import Row
from edufair_core.debias.recipe import Recipe
from edufair_core.errors import InputError
from edufair_core.study import Study

_SOURCES = ("local_stereotype", "label", "proxy")
# Each recipe takes the best method of each of these bias sources or stages.
KINDS = {
    "multi-source": _SOURCES,
    "multi-stage": ("first", "pre", "in", "post"),
    "multi-source and multi-stage": ("first", *_SOURCES, "in", "post"),
}


def combined_recipes(ranked: Sequence[Row], study: Study) -> dict[str, Recipe]:
    """Build a recipe of each of the `KINDS` from the `ranked` rows, which come best first.

    Where the best methods cannot be combined, the next best step in.
    """
    singles = [row.recipe.cards[0] for row in ranked if len(row.recipe.steps) == 1]
    place = {card.id: index for index, card in enumerate(singles)}
    found: dict[str, Recipe] = {}
    for kind, parts in KINDS.items():
        pools = [
            [*(card.id for card in singles if part in (card.source, card.stage)), ""]
            for part in parts
        ]
        for ids in sorted(
            product(*pools), key=lambda ids: (ids.count(""), sum(place.get(i, 0) for i in ids))
        ):
            try:
                recipe = Recipe.of(study, [method for method in ids if method])
            except InputError:
                continue
            if len(recipe.steps) > 1 and all(recipe.id != other.id for other in found.values()):
                found[kind] = recipe
            break
    return found
