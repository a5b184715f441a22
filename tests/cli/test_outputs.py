import pytest

from edufair_core import InputError
from edufair_core.cli.outputs import check_outputs


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    """A hard link is to Linux what another letter case is to macOS."""
    (table := tmp_path / "Class.csv").write_text("mine")
    (other_name := tmp_path / "out.csv").hardlink_to(table)
    with pytest.raises(InputError, match="would overwrite"):
        check_outputs([other_name], [table])
    check_outputs([tmp_path / "new.csv"], [table])


def test_two_outputs_must_differ_by_more_than_letter_case(tmp_path):
    with pytest.raises(InputError, match="would overwrite"):
        check_outputs([tmp_path / "result", tmp_path / "Result"], [])
