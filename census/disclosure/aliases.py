"""Which keys and names belong to one repository.

A GitHub id is the same repository for good. A name is only who holds it now: it passes to another id
when that id is seen under it, and is vacant once its repository has moved on. Whatever opens a gate
follows one repository. Whatever shuts a gate also consults all that ever shared a name with it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from census.cohort.names import GITHUB, Address, github_id
from census.weeks import Week


def name_key(address: Address) -> str:
    """The key that the repository has when it is known by its name alone."""
    return address.key if github_id(address.key) is None else f"{GITHUB}/{address.name}"


def owner(name: str) -> str:
    return name.rpartition("/")[0]


@dataclass(eq=False)
class Known:
    """One repository, under all its keys and names."""

    label: str  # what the books call it: its first key, numbered if an earlier repository had that too
    address: Address  # the present one
    keys: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    owners: list[tuple[int, str]] = field(default_factory=list)  # each new owner, and the link that saw it


class Aliases:
    def __init__(self) -> None:
        self._labels: dict[str, Known] = {}
        self._holders: dict[str, Known] = {}  # by id key and by name key
        self._members: dict[tuple[Week, str, str], Known] = {}

    def __getitem__(self, label: str) -> Known:
        return self._labels[label]

    def get(self, label: str) -> Known | None:
        return self._labels.get(label)

    def all(self) -> list[Known]:
        return list(dict.fromkeys(self._labels.values()))

    def holder(self, key: str) -> Known | None:
        return self._holders.get(key)

    def member(self, week: Week, key: str, name: str) -> Known | None:
        """Who was read under that key and name in that week, whoever has them now."""
        known = self._members.get((week, key, name))
        return known and self._labels[known.label]

    def is_displaced(self, known: Known) -> bool:
        """Whether another repository has been seen under what is still this one's last known name."""
        return self.holder(name_key(known.address)) is not known

    def ever_called(self, address: Address) -> list[Known]:
        return [known for known in self.all() if address.key in known.keys or address.name in known.names]

    def namesakes(self, known: Known) -> list[Known]:
        """The others that ever had one of its names. Any of them may be the same repository."""
        return [other for other in self.all() if other is not known and other.names & known.names]

    def sighting(self, address: Address, week: Week | None) -> dict[str, Any]:
        """What to record of a repository that is seen at an address. It says which one that is."""
        known = week and self.member(week, address.key, address.name)
        joins = None
        if not known:
            known, by_name = self.holder(address.key), self.holder(name_key(address))
            if by_name and by_name is not known and github_id(by_name.address.key) is None:
                if known is None:
                    known = by_name
                # Under a name that it once left, the id may be an old sighting and the listing a stranger.
                elif address.name not in known.names:
                    joins = by_name.label
        return {
            "repository": known.label if known else self._new_label(address.key),
            "joins": joins,
            **address._asdict(),
        }

    def apply(self, sighting: Mapping[str, Any], week: Week | None, sequence: int) -> Known:
        address = Address(sighting["key"], sighting["name"], sighting["url"])
        label = sighting["repository"]
        known = self._labels.setdefault(label, Known(label, address))
        if joined := sighting.get("joins"):
            self._join(known, self._labels[joined])
        # A week that is read again repeats the names that it had then, which says nothing of today's.
        if not (week and self.member(week, address.key, address.name)):
            self._move(known, address, sequence)
        if week:
            self._members[week, address.key, address.name] = known
        return known

    def _move(self, known: Known, address: Address, sequence: int) -> None:
        if address.name != known.address.name and not self.is_displaced(known):
            del self._holders[name_key(known.address)]
        if not known.owners or owner(address.name) != owner(known.address.name):
            known.owners.append((sequence, owner(address.name)))
        has_id = github_id(known.address.key) is not None
        known.address = address._replace(key=known.address.key) if has_id else address
        known.names.add(address.name)
        for key in (address.key, name_key(address)):
            known.keys.add(key)
            self._holders[key] = known

    def _join(self, known: Known, other: Known) -> None:
        """`other` was listed under a new name before its id was seen with that name."""
        for label in [label for label, one in self._labels.items() if one is other]:
            self._labels[label] = known

    def _new_label(self, key: str) -> str:
        label, n = key, 1
        while label in self._labels:
            n += 1
            label = f"{key}#{n}"
        return label
