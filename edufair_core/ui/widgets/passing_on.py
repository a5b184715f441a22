"""What a page may say about passing its downloads on."""

from edufair_core.study import Study

DEFAULT_LEAST = Study().min_group_size


def passing_on_sentence(study: Study, files: str) -> str:
    """Return a sentence that says whether the downloads called `files` may be passed on."""
    if (least := study.min_group_size) < DEFAULT_LEAST:
        return (
            f"The smallest group shown is set to {least}, below the usual {DEFAULT_LEAST}, so "
            f"{files} can tell of single students. Keep them as you keep the table you uploaded."
        )
    return (
        f"{files[0].upper()}{files[1:]} hold no student's row and no figure of a group under "
        f"{least} students, so you can pass them on."
    )
