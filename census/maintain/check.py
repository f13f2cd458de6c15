"""Both readings of an uncommitted state, and which of their findings are new."""

from functools import cache
from typing import NamedTuple

from census.git.worktree import Snapshot
from census.tools import sources
from census.tools.model import Tool, ToolReading, contradicted_hints, misdeclared, undeclared, unexplained
from census.tools.reading import read_tools
from census.zombies.method import ZombieMethod
from census.zombies.model import ZombieFinding, ZombieReading, wide_findings
from census.zombies.reading import read_zombies

_NOTHING_THERE = (None, "no_instruction_files", "no_structured_rules")
_OTHER_TEXT = (".rst", ".adoc", ".org")  # These may be imported, as may a file with no ending.


class Check(NamedTuple):
    zombie_reading: ZombieReading
    tool_reading: ToolReading
    # Walking, and new if a base was given. `returned_in` is empty until the return is committed.
    zombies: list[ZombieFinding]
    tools: list[Tool]  # contradicted and not explained, likewise
    undeclared: list[Tool]  # likewise, if claims are required
    wide: list[ZombieFinding]  # the lines that came back, likewise, if the wide reading was made
    earlier: int  # the findings that were left out because the base has them too

    @property
    def fails(self) -> bool:
        return bool(self.zombies or self.wide or self.tools or self.undeclared)

    @property
    def is_unread(self) -> bool:
        """Whether there may be zombies, or tools, that could not be looked for at all."""
        history_unread = self.zombie_reading["not_scored"] not in _NOTHING_THERE
        if wide := self.zombie_reading["wide"]:
            history_unread |= wide["not_measured"] not in _NOTHING_THERE
        return history_unread or self.tool_reading["not_observable"] in ("unreadable", "over_limit")


@cache
def _rule_file_endings() -> tuple[str, ...]:
    return (*ZombieMethod().paths.endings, *_OTHER_TEXT)


def is_read(path: str) -> bool:
    """Whether either reading may need a file of that name."""
    has_no_ending = "." not in path.rpartition("/")[2]
    return path.endswith(_rule_file_endings()) or has_no_ending or sources.is_wanted(path)


def check(snapshot: Snapshot, base: str | None, *, wide: bool = False, require_claims: bool = False) -> Check:
    repo = snapshot.repo
    zombie_reading = read_zombies(repo, snapshot.commit, wide=wide)
    tool_reading = read_tools(repo, snapshot.commit)
    zombies, lines = walking(zombie_reading), wide_findings(zombie_reading)
    tools = unexplained(misdeclared(tool_reading))
    silent = unexplained(undeclared(tool_reading)) if require_claims else []
    total = len(zombies) + len(lines) + len(tools) + len(silent)
    if base and (zombies or lines):
        at_base = read_zombies(repo, base, wide=bool(lines))
        before = {(f["scope"], f["text"]) for f in (*walking(at_base), *wide_findings(at_base))}
        zombies = [finding for finding in zombies if (finding["scope"], finding["text"]) not in before]
        lines = [finding for finding in lines if (finding["scope"], finding["text"]) not in before]
    if base and (tools or silent):
        tools_at_base = read_tools(repo, base)
        tools = _new_tools(tools, unexplained(misdeclared(tools_at_base)))
        silent = _new_tools(silent, unexplained(undeclared(tools_at_base)))
    for finding in (*zombies, *lines):
        if snapshot.uncommitted and finding["returned_in"] == snapshot.commit:
            finding["returned_in"] = ""
    earlier = total - len(zombies) - len(lines) - len(tools) - len(silent)
    return Check(zombie_reading, tool_reading, zombies, tools, silent, lines, earlier)


def walking(reading: ZombieReading) -> list[ZombieFinding]:
    return [finding for finding in reading["findings"] if finding["state"] == "walking"]


def _new_tools(tools: list[Tool], earlier: list[Tool]) -> list[Tool]:
    """A new kind of effect is new. A tool that only moved, to another line or another file, is not."""
    new = list(tools)
    for same_file in (True, False):
        for tool in list(new):
            for old in earlier:
                in_place = old["file"] == tool["file"] or not same_file
                if old["name"] == tool["name"] and in_place and _kinds(tool) <= _kinds(old):
                    earlier.remove(old)
                    new.remove(tool)
                    break
    return new


def _kinds(tool: Tool) -> set[str]:
    return {*(effect["kind"] for effect in tool["effects"]), *contradicted_hints(tool)}
