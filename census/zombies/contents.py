"""What the files of one scope say in one commit."""

from collections.abc import Callable, Iterable

from census.git.repository import TreeEntry
from census.zombies.catalogue import Catalogue, Found
from census.zombies.edits import Edit, add_to
from census.zombies.file import File, Place
from census.zombies.library import Library
from census.zombies.survival import Prose

_FEW_FILES = 32  # searching this many costs about as much as asking a catalogue
_VISITS_PER_FILE = 300  # and cataloguing a file costs about as much as visiting it this often


class Contents:
    """Starts empty. Each later state is `edited` from an earlier one, and shares its unchanged files."""

    def __init__(self, library: Library) -> None:
        self.files: dict[TreeEntry, File] = {}
        self._ways: Edit = {}  # a file may be in a scope under its name and through a link
        self._library = library
        self._catalogue: Catalogue | None = None  # of this state or an earlier one
        self._uncatalogued: dict[TreeEntry, File] = {}
        self._visits = 0  # to those files

    def edited(self, edit: Edit, direction: int = 1) -> "Contents":
        """The contents after an edit, or before it if `direction` is -1."""
        new = Contents(self._library)
        new.files, new._ways = self.files.copy(), self._ways.copy()
        new._catalogue, new._uncatalogued = self._catalogue, self._uncatalogued.copy()
        new._visits = self._visits
        add_to(new._ways, edit, direction)
        for entry in edit:
            if entry not in new._ways:
                new.files.pop(entry, None)
                new._uncatalogued.pop(entry, None)
            elif entry not in new.files:
                new.files[entry] = new._uncatalogued[entry] = File(entry.path, self._library.page(entry))
        return new

    def has_rule(self, text: str) -> bool:
        return any(text in file.rules for file in self._shortlist(text))

    def has_key(self, key: str) -> bool:
        return any(key in file.keys for file in self._shortlist(key))

    def has_line(self, text: str) -> bool:
        return any(text in file.texts for file in self._shortlist(text))

    def has_path(self, path: str) -> bool:
        return any(file.path == path for file in self._shortlist(path))

    def count_rules(self) -> int:
        return len(set().union(*(file.rules for file in self.files.values())))

    def place(self, text: str) -> Place:
        """Where a rule of the scope stands. A copy with an allow comment speaks for all."""
        places = [file.place(text) for file in self._shortlist(text) if text in file.rules]
        return min(places, key=lambda place: (place.allow is None, place.file))

    def prose_with(self, characters: str) -> list[Prose]:
        """The prose of each file that contains these characters."""
        files = self._shortlist(characters, Catalogue.with_characters)
        return [file.prose for file in files if characters in file.prose.characters]

    def _shortlist(
        self, sought: str, look_up: Callable[[Catalogue, str], Found] = Catalogue.with_term
    ) -> Iterable[File]:
        """The files that may hold it, in the order of `files`."""
        # A catalogue is made once going without has cost as much, so most scopes never get one.
        if len(self._uncatalogued) > _FEW_FILES:
            self._visits += len(self._uncatalogued)
            if self._visits > _VISITS_PER_FILE * len(self.files):
                self._catalogue, self._uncatalogued, self._visits = Catalogue(self.files), {}, 0
        if self._catalogue is None:
            return self.files.values()
        standing = [file for entry, file in look_up(self._catalogue, sought) if self.files.get(entry) is file]
        return [*standing, *self._uncatalogued.values()]
