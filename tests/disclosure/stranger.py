"""A reader who keeps every public file, and works out from the counts who must have a finding."""

import json
from itertools import permutations

from census.weeks import Week
from tests.disclosure.office import predicate


class Stranger:
    """Repositories are numbers, from their keys, and an edition is a week with its revision."""

    def __init__(self):
        self.figures = {}
        self.is_member = {}  # (edition, number): all that any names.json has shown
        self.unread = set()

    def look(self, public):
        """Return the rows that are named now."""
        for key in public.keys("weeks"):
            if key.endswith("/figures.json"):
                figures = json.loads(public.get(key))
                self.figures[_edition(figures)] = figures
        stored = public.get("names.json")
        listed = predicate(stored)["names"] if stored else []
        rows = {(_edition(row), _number(name)): row for name in listed for row in name["rows"]}
        self.is_member |= {key: not row["guest"] for key, row in rows.items()}
        # Where others have rows and a name has none, that name was not read.
        self.unread = {(edition, _number(name)) for edition, _ in rows for name in listed} - rows.keys()
        return set(rows)

    def accusations(self, commits):
        """Return each edition and repository that must have a finding.

        `commits` has the truth: by edition, each member's commit and its number of findings. The stranger is
        granted two things from it: by how many two editions differ, and that the rest is the same.
        """
        self.is_member |= {(e, n): False for e, n in self.unread if n not in commits[e]}
        known = self._carried(dict(self.is_member))
        accused = {(e, n) for (e, n), is_in in known.items() if is_in and self._accused(e) == self._size(e)}
        for one, other in permutations(commits, 2):
            gone, shared = commits[one].keys() - commits[other], commits[one].keys() & commits[other]
            is_rest_same = all(commits[one][n] == commits[other][n] for n in shared)
            if gone and is_rest_same and self._accused(one) - self._accused(other) == len(gone):
                accused |= {(one, n) for n in gone if known.get((one, n)) and known.get((other, n)) is False}
        return accused

    def _carried(self, known):
        """A week that nobody left has all of the week before, and one that nobody joined has nobody else."""
        compared = [(e, f["turnover"]) for e, f in self.figures.items() if f["turnover"]]
        pairs = [(_edition(t), e) for e, t in compared if not t["left"]]
        pairs += [(e, _edition(t)) for e, t in compared if not t["joined"]]
        for _ in pairs:
            for part, whole in pairs:
                known |= {(whole, n): True for (e, n), is_in in known.items() if e == part and is_in}
                known |= {(part, n): False for (e, n), is_in in known.items() if e == whole and not is_in}
        return known

    def _accused(self, edition):
        return self.figures[edition]["survey"]["repositories_contradicted_deep"]["present"]

    def _size(self, edition):
        return self.figures[edition]["funnel"]["selected"]


def _edition(document):
    return Week.parse(document["week"]), document["revision"]


def _number(name):
    return int(name["key"].removeprefix("github:"))
