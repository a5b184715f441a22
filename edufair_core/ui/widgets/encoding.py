"""What a page asks and says before an encoder is trained further."""

from functools import partial

import streamlit as st

from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.encoding import tuning_seconds
from edufair_core.runtime.progress import duration
from edufair_core.study import Study
from edufair_core.ui.state import steps
from edufair_core.ui.state.session import Workspace
from edufair_core.ui.widgets import further_tables, text


def tuning(work: Workspace, study: Study) -> None:
    """If the recipe trains an encoder, offer a pool of texts and say how long it will take."""
    if (method := Recipe.of(study).slow_step) is None:
        return

    set_pool = partial(work.attach, "pool")
    with st.expander("Further texts to train on (optional)"):
        st.caption("The training texts serve unless you add a pool. It needs no outcomes.")
        slot = further_tables.beside(work, "pool", set_pool)
        further_tables.upload(slot, "Pool: the same columns of writing and groups")
        if (pool := work.table.pool) is not None:
            st.button(f"Remove the pool of {len(pool):,} texts", on_click=set_pool, args=[None])
    seconds = tuning_seconds(method, steps.analysis(work).audit.cohort, study)
    text.info(
        f"{method.card.name} will take {duration(seconds)} here. You can leave the page or cancel. "
        "Fewer tokens, or an 80/20 hold-out, shorten it."
    )
