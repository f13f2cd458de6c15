"""One ledger entry: the events that it accepts, and the state that follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from census.disclosure.ledger.aliases import RepositoryIdentity
from census.disclosure.ledger.findings import ToolFinding, ToolKey, WhyGone, effects_of, signature
from census.editions.judgements import SET_ASIDE
from census.tools.model import Tool
from census.weeks import Week, timestamp

Event = Literal["attempted", "notified", "extended", "agreed", "disputed", "resolved", "fixed", "withdrawn"]
EVENTS: tuple[Event, ...] = get_args(Event)
State = Literal["new", "attempted", "notified", "disputed", "cleared", "withdrawn", "set_aside"]
STATES: tuple[State, ...] = get_args(State)


class HistoryEvent(NamedTuple):
    """A line of an entry's history."""

    kind: str
    at: datetime
    actor: str = ""
    note: str = ""


class Evidence(NamedTuple):
    week: Week
    pin: str
    tool: Tool


@dataclass(eq=False)
class Entry:
    """A contradicted tool and some kinds of effect in it, as the ledger stands at `now`."""

    id: str
    identity: RepositoryIdentity
    tool_key: ToolKey
    kinds: frozenset[str]
    evidence: Evidence  # of the latest week that had it
    opened: datetime
    now: datetime
    method: str | None = None  # that found it last; release 0.2.0 did not record this
    # Kinds that a later method saw beside the entry's own. No notice has them, so no release has either.
    untold: frozenset[str] = frozenset()
    weeks: set[Week] = field(default_factory=set)  # in which any run found it
    looked: dict[Week, bool] = field(default_factory=dict)  # whether the week's latest run found it
    why: dict[Week, WhyGone] = field(default_factory=dict)  # why it did not, where that is recorded
    effects: set[tuple[str, str]] = field(default_factory=set)  # every one that it has had
    # Each form that the finding has had, by its signature, with what a person last said of that form.
    judgements: dict[str, HistoryEvent | None] = field(default_factory=dict)
    history: list[HistoryEvent] = field(default_factory=list)
    attempts: int = 0
    ever_notified: bool = False
    notified: datetime | None = None
    transferred: datetime | None = None
    due: datetime | None = None
    agreed: bool = False
    disputed: bool = False
    withdrawn: bool = False
    statement: str | None = None
    fixes: list[datetime] = field(default_factory=list)
    released: set[Week] = field(default_factory=set)

    @property
    def repo(self) -> str:
        return self.identity.address.name

    @property
    def keys(self) -> list[str]:
        return sorted(self.identity.keys)

    @property
    def tool(self) -> str:
        return self.tool_key[1]

    @property
    def gone_since(self) -> Week | None:
        """The first week without it, if no later one has it."""
        last = max((week for week, found in self.looked.items() if found), default=None)
        return min((week for week in self.looked if last is None or week > last), default=None)

    @property
    def why_gone(self) -> WhyGone | None:
        return self.why.get(self.gone_since) if self.gone_since else None

    @property
    def judgement(self) -> str | None:
        """What a person said of the finding in its latest form."""
        judged = self.judgements[signature(self.evidence.tool)]
        return judged.kind if judged else None

    @property
    def is_set_aside(self) -> bool:
        """Whether each form of it was judged harmless or wrong before any edition had counted it."""
        aside = (judged and judged.kind in SET_ASIDE for judged in self.judgements.values())
        return all(aside) and not self.withdrawn

    @property
    def obstacle(self) -> str | None:
        """Why the entry is not cleared, in words that name nobody; None if it is. This is the gate."""
        if self.disputed:
            return "it is in dispute"
        if self.due is None:
            return "its maintainer has not been notified"
        if self.withdrawn or self.agreed or self.now >= self.due:
            return None
        return f"its response period runs until {self.due:%Y-%m-%d %H:%M} UTC"

    @property
    def state(self) -> State:
        if self.withdrawn:
            return "withdrawn"
        if self.disputed:
            return "disputed"
        if self.is_set_aside:
            return "set_aside"
        if self.due is None:
            return "attempted" if self.attempts else "new"
        return "notified" if self.obstacle else "cleared"

    def touches(self, finding: ToolFinding, week: Week) -> bool:
        """A withdrawal covers only the effects that were withdrawn, so that a new one gets a new entry."""
        if self.tool_key != finding.tool_key or (
            self.kinds != finding.kinds and not self.kinds & finding.kinds
        ):
            return False
        own = {(kind, code) for kind, code in effects_of(finding.tool) if kind in self.kinds}
        return not self.withdrawn or week in self.weeks or own <= self.effects

    def note_form(self, tool: Tool) -> None:
        self.effects |= effects_of(tool)
        self.judgements.setdefault(signature(tool), None)

    def fixed_after(self, week: Week) -> datetime | None:
        """A fix from before a week that still has the finding did not fix it."""
        return min((fix for fix in self.fixes if fix >= week.cut_off), default=None)

    def refusal(self, event: Event, on: datetime) -> str | None:
        """Why an event that happened at that time makes no sense now; None if it does."""
        if event in ("attempted", "notified"):
            return self._contact_refusal(on)
        if self.withdrawn:
            return "it is withdrawn"
        if event == "resolved":
            return None if self.disputed else "it is not in dispute"
        if event == "fixed":
            if self.fixed_after(self.evidence.week):
                return "it is recorded as fixed already"
            still_there = on < self.evidence.week.cut_off
            return f"it was still there at the end of {self.evidence.week}" if still_there else None
        if event in ("disputed", "agreed") and self.disputed:
            return "it is in dispute, and not yet resolved"
        if event == "withdrawn" or (event == "disputed" and self.ever_notified):
            return None
        if self.due is None:
            return "its maintainer has not been notified"
        return "its maintainer has agreed already" if event == "agreed" and self.agreed else None

    def _contact_refusal(self, on: datetime) -> str | None:
        if self.notified:
            return f"its maintainer was notified on {self.notified:%Y-%m-%d}"
        if on < self.opened:
            return f"it opened later, at {timestamp(self.opened)}"
        if self.transferred and on < self.transferred:
            return f"its repository changed owner later, at {timestamp(self.transferred)}"
        return None

    def apply(self, body: Mapping[str, Any]) -> None:
        kind, on = body["kind"], datetime.fromisoformat(body["on"])
        self.history.append(HistoryEvent(kind, on, body["actor"], body["note"]))
        if kind in ("notified", "extended"):
            # A longer period is asked for after a waiver only to take the waiver back.
            self.due, self.agreed = datetime.fromisoformat(body["due"][self.id]), False
        if kind == "attempted":
            self.attempts += 1
        elif kind == "notified":
            self.notified, self.ever_notified = on, True
        elif kind == "agreed":
            self.agreed = True
        elif kind == "disputed":
            self.disputed = True
        elif kind == "resolved":
            self.disputed, self.statement = False, body.get("statement", self.statement)
        elif kind == "fixed":
            self.fixes.append(on)
        elif kind == "withdrawn":
            self.withdrawn, self.disputed = True, False

    def void_notice(self, event: HistoryEvent) -> None:
        """The notice no longer counts, and has to be given or recorded again."""
        self.history.append(event)
        self.notified, self.due, self.agreed, self.attempts = None, None, False, 0
