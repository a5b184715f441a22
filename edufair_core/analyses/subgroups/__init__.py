"""Who is served worst: a search through combinations of the sensitive columns' values."""

from edufair_core.analyses.subgroups.protection import exportable_subgroups
from edufair_core.analyses.subgroups.result import Mistake, Subgroup, SubgroupSearch
from edufair_core.analyses.subgroups.searching.search import search_subgroups

__all__ = ["Mistake", "Subgroup", "SubgroupSearch", "exportable_subgroups", "search_subgroups"]
