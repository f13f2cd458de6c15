import errno

import pytest

from census.errors import CensusError
from resources.private_folder import replacing_privately
from tests.support.repos import git

NAMES = ["tools.csv", "ledger.csv"]


@pytest.fixture
def clone(tmp_path):
    git(tmp_path, "init", "clone")
    return tmp_path / "clone"


def write(folder, text="names"):
    with replacing_privately(folder, NAMES) as scratch:
        for name in NAMES:
            (scratch / name).write_text(text)


def addable(clone):
    return git(clone, "ls-files", "--others", "--exclude-standard").split()


def test_a_new_folder_ignores_all_that_is_ever_in_it(clone):
    for text in ("first", "second"):
        write(clone / "a/b", text)
        (clone / "a/b/notebook.py").touch()
    assert (addable(clone), (clone / "a/b/tools.csv").read_text()) == ([], "second")
    assert (clone / "a/b/tools.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("own_rules", ["", "*.log", "/tools.csv\n!*.csv\n"])
def test_a_folder_in_use_keeps_its_rules_and_its_other_files_stay_in_sight(clone, own_rules):
    (clone / ".gitignore").write_text(own_rules)
    (clone / "mine.csv").touch()
    write(clone)
    rules = (clone / ".gitignore").read_text()
    write(clone)
    assert addable(clone) == [".gitignore", "mine.csv"]
    assert rules.startswith(own_rules) and (clone / ".gitignore").read_text() == rules


def test_a_file_that_git_tracks_is_not_replaced(clone):
    write(clone / "out", "first")
    git(clone, "add", "--force", "out/tools.csv")
    with pytest.raises(CensusError, match=r"Git tracks tools\.csv"):
        write(clone / "out", "second")
    assert (clone / "out/tools.csv").read_text() == "first"


def test_a_failure_keeps_every_earlier_file_and_git_never_sees_a_new_one(clone):
    write(clone, "first")
    with pytest.raises(CensusError, match="No space"), replacing_privately(clone, NAMES) as scratch:
        (scratch / NAMES[0]).write_text("second")
        assert addable(clone) == [".gitignore"]
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(clone / name).read_text() for name in NAMES] == ["first", "first"]
    assert not list(clone.glob(".census-*"))
