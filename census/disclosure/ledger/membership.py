"""Which repositories each week read. It is kept as stays, so it grows with changes and not with weeks."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from census.formats.events import Sighting
from census.weeks import Week

MemberKey = tuple[str, str]
"""A repository's key and name, as a week had them."""


@dataclass
class Stay:
    """A run of the ledger's weekly events, by their positions, that all say the same of one member."""

    label: str
    complete: bool  # whether the reading would have shown any contradiction
    first: int
    end: int | None = None  # the first event that no longer says so

    def covers(self, position: int) -> bool:
        return self.first <= position and (self.end is None or position < self.end)


class Membership:
    def __init__(self) -> None:
        self.present: dict[MemberKey, Stay] = {}
        """The members of the newest weekly event."""
        self._weeks: list[Week] = []
        self._positions: dict[Week, list[int]] = defaultdict(list)
        self._stays: dict[MemberKey, list[Stay]] = defaultdict(list)
        self._stays_by_label: dict[str, list[Stay]] = defaultdict(list)

    def label(self, week: Week, member: MemberKey) -> str | None:
        """What the ledger called the member when that week read it, if any run of the week did."""
        positions = self._positions.get(week, ())
        stays = reversed(self._stays.get(member, ()))
        return next((stay.label for stay in stays if any(map(stay.covers, positions))), None)

    def completely_read(self, label: str) -> set[Week]:
        stays = (stay for stay in self._stays_by_label.get(label, ()) if stay.complete)
        return {week for stay in stays for week in self._weeks[stay.first : stay.end]}

    def is_unchanged(self, item: Sighting) -> bool:
        stay = self.present.get(item.member)
        return stay is not None and (stay.label, stay.complete) == (item.repository, bool(item.whole))

    def add_event(self, week: Week, items: Iterable[Sighting], left: Iterable[MemberKey]) -> None:
        """Every member of the event before is in this one too, unless it has left."""
        position = len(self._weeks)
        self._weeks.append(week)
        self._positions[week].append(position)
        changed = {item.member: item for item in items if not self.is_unchanged(item)}
        for member in (*left, *changed):
            if stay := self.present.pop(member, None):
                stay.end = position
        for member, item in changed.items():
            self.present[member] = stay = Stay(item.repository, bool(item.whole), position)
            self._stays[member].append(stay)
            self._stays_by_label[stay.label].append(stay)
