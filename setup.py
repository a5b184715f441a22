"""Names the packages. pyproject.toml cannot add the dashboard's to those that are found."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["edufair_core*"]), "edufair_app", "edufair_app.pages"],
    # Otherwise this file would ship beside app.py.
    script_name="setup.py",
)
