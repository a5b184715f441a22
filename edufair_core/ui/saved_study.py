"""Loading a study file on the Data page."""


def load_study() -> None:
    """Shown whether or not there is a table yet."""
