"""Which keys and names belong to one repository.

A GitHub id is the same repository for good. A name is only who holds it now: it passes to another id
when that id is seen under it, and is vacant once its repository has moved on. Whatever opens a gate
follows one repository. Whatever shuts a gate also consults all that ever shared a name with it.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from census.cohort.addresses import GITHUB, Address, github_id
from census.disclosure.ledger.membership import Membership
from census.formats.events import Sighting
from census.weeks import Week


def name_key(address: Address) -> str:
    """The key that the repository has when it is known by its name alone."""
    return address.key if github_id(address.key) is None else f"{GITHUB}/{address.name}"


def owner(name: str) -> str:
    return name.rpartition("/")[0]


@dataclass(eq=False)
class RepositoryIdentity:
    """One repository, under all its keys and names."""

    label: str  # what the ledger calls it: its first key, numbered if an earlier repository had that too
    address: Address  # the present one
    keys: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    owners: list[tuple[int, str]] = field(default_factory=list)  # each new owner, and the link that saw it


class Aliases:
    def __init__(self) -> None:
        self._labels: dict[str, RepositoryIdentity] = {}
        self._holders: dict[str, RepositoryIdentity] = {}  # by id key and by name key
        self._bearers: dict[str, set[str]] = defaultdict(set)  # the labels that ever had each name
        self.membership = Membership()

    def __getitem__(self, label: str) -> RepositoryIdentity:
        return self._labels[label]

    def get(self, label: str) -> RepositoryIdentity | None:
        return self._labels.get(label)

    def all(self) -> list[RepositoryIdentity]:
        return list(dict.fromkeys(self._labels.values()))

    def holder(self, key: str) -> RepositoryIdentity | None:
        return self._holders.get(key)

    def member(self, week: Week, key: str, name: str) -> RepositoryIdentity | None:
        """Who was read under that key and name in that week, whoever has them now."""
        label = self.membership.label(week, (key, name))
        return None if label is None else self._labels[label]

    def is_displaced(self, identity: RepositoryIdentity) -> bool:
        """Whether another repository has been seen under what is still this one's last known name."""
        return self.holder(name_key(identity.address)) is not identity

    def ever_called(self, address: Address) -> list[RepositoryIdentity]:
        return [
            identity
            for identity in self.all()
            if address.key in identity.keys or address.name in identity.names
        ]

    def namesakes(self, identity: RepositoryIdentity) -> list[RepositoryIdentity]:
        """The others that ever had one of its names. Any of them may be the same repository."""
        labels = sorted({label for name in identity.names for label in self._bearers[name]})
        # A label that was joined to another now stands for that one, which keeps only its own names.
        others = (other for label in labels if (other := self._labels[label]).label == label)
        return [other for other in others if other is not identity]

    def sighting(self, address: Address, week: Week | None) -> Sighting:
        """What to record of a repository that is seen at an address. It says which one that is."""
        identity = week and self.member(week, address.key, address.name)
        joins = None
        if not identity:
            identity, by_name = self.holder(address.key), self.holder(name_key(address))
            if by_name and by_name is not identity and github_id(by_name.address.key) is None:
                if identity is None:
                    identity = by_name
                # Under a name that it once left, the id may be an old sighting and the listing a stranger.
                elif address.name not in identity.names:
                    joins = by_name.label
        return Sighting(identity.label if identity else self._new_label(address.key), *address, joins)

    def is_news(self, sighting: Sighting, week: Week) -> bool:
        """Whether applying the sighting would change anything."""
        address = Address(sighting.key, sighting.name, sighting.url)
        identity = self._labels.get(sighting.repository)
        if identity is None or sighting.joins:
            return True
        if self.member(week, address.key, address.name):
            return False
        holds_both = all(self.holder(key) is identity for key in (address.key, name_key(address)))
        return not holds_both or _present_address(identity, address) != identity.address

    def apply(self, sighting: Sighting, week: Week | None, sequence: int) -> RepositoryIdentity:
        address = Address(sighting.key, sighting.name, sighting.url)
        label = sighting.repository
        identity = self._labels.setdefault(label, RepositoryIdentity(label, address))
        if joined := sighting.joins:
            self._join(identity, self._labels[joined])
        # A week that is read again repeats the names that it had then, which says nothing of today's.
        if not (week and self.member(week, address.key, address.name)):
            self._move(identity, address, sequence)
        return identity

    def _move(self, identity: RepositoryIdentity, address: Address, sequence: int) -> None:
        if address.name != identity.address.name and not self.is_displaced(identity):
            del self._holders[name_key(identity.address)]
        if not identity.owners or owner(address.name) != owner(identity.address.name):
            identity.owners.append((sequence, owner(address.name)))
        identity.address = _present_address(identity, address)
        identity.names.add(address.name)
        self._bearers[address.name].add(identity.label)
        for key in (address.key, name_key(address)):
            identity.keys.add(key)
            self._holders[key] = identity

    def _join(self, identity: RepositoryIdentity, other: RepositoryIdentity) -> None:
        """`other` was listed under a new name before its id was seen with that name."""
        for label in [label for label, one in self._labels.items() if one is other]:
            self._labels[label] = identity

    def _new_label(self, key: str) -> str:
        label, n = key, 1
        while label in self._labels:
            n += 1
            label = f"{key}#{n}"
        return label


def _present_address(identity: RepositoryIdentity, seen: Address) -> Address:
    """A repository that has a GitHub id keeps it, also when it is seen by its name alone."""
    return seen if github_id(identity.address.key) is None else seen._replace(key=identity.address.key)
