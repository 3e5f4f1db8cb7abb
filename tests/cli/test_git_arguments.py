import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.base.git import git


@pytest.mark.parametrize("name", ["a\0b", "a\ud800"], ids=["nul", "surrogate"])
def test_a_name_that_no_file_can_have_is_a_plain_error(name):
    with pytest.raises(SkillhoneError, match="no file can have"):
        git("ls-files", "--", name)
