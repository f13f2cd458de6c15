"""Pinning and reading the members of a cohort, without doing again what the private store already has.

Only successes are kept, so a rerun tries every failure again.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from census import documents, methods
from census.plan import Plan
from census.record import Member
from census.weeks import timestamp
from resources.deployment import Deployment
from resources.github.replies import StoredReplies
from resources.github.whereabouts import locate
from resources.readers import Answer, Task

Reading = Literal["zombies", "tools"]

_METHODS: dict[Reading, str] = {"zombies": methods.ZOMBIES, "tools": methods.TOOLS}
_PROGRESS_EVERY = 25


def pin_members(deployment: Deployment, plan: Plan, members: Sequence[Member]) -> list[Member]:
    """Each member with its pin, or with the reason why it has none. A week's pins outlast its revisions."""
    private, week = deployment.archive.private, plan.edition.week
    keys = {m.key: f"pins/{week}/{_digest(m.key, m.url)}.json" for m in members}
    done: dict[str, Member] = {}

    def recall(member: Member) -> bool:
        if (stored := private.get(keys[member.key])) is not None:
            done[member.key] = replace(member, **documents.load("pin", stored, keys[member.key]))
        return stored is not None

    def clone(wanted: Sequence[Member]) -> None:
        tasks = [Task("pin", member.url, int(week.cut_off.timestamp())) for member in wanted]
        for member, answer in _ask(deployment, "Cloned", wanted, tasks):
            if answer.unread:
                done[member.key] = _unread(member, answer)
            else:
                pin = documents.dump("pin", {"url": member.url, "pin": answer.value})
                private.put_if_absent(keys[member.key], pin)
                recall(member)

    def relocated(wanted: Sequence[Member]) -> Iterator[Member]:
        """Where GitHub says they are now. Those that it says are gone or blocked are done."""
        replies = StoredReplies(deployment.github, private, plan.discovery_id)
        for member in wanted:
            url, unread = locate(replies, int(member.key.removeprefix("github:")), member.name, today)
            if url:
                yield replace(member, url=url)
            else:
                done[member.key] = _unread(member, Answer(unread=unread, detail="GitHub's API says so."))

    today = timestamp(deployment.now())[:10]
    todo = [member for member in members if not recall(member)]
    searched = [m for m in todo if m.key.startswith("github:")]
    # After a day, or for a guest, a name may have passed to another repository, which must not be read
    # in its place. Otherwise GitHub is asked only about the failures: without a token it answers 60 an hour.
    doubted = [m for m in searched if m.guest or plan.planned_on != today]
    clone([m for m in todo if m not in doubted] + list(relocated(doubted)))
    failed = [m for m in searched if m not in doubted and done[m.key].zombies_unread in ("gone", "blocked")]
    clone([moved for moved in relocated(failed) if moved not in failed])
    return [done[member.key] for member in members]


def read_members(deployment: Deployment, reading: Reading, members: Sequence[Member]) -> list[Member]:
    """Each member with that reading, or with the reason why it has none."""
    private, method = deployment.archive.private, methods.load(_METHODS[reading])
    done = {member.key: member for member in members}
    todo = []

    def key(member: Member) -> str:
        return f"readings/{method.name}/{_digest(member.key, member.pin, method.sha256)}.json"

    def settle(member: Member, answer: Answer) -> None:
        fields = {reading: answer.value, f"{reading}_unread": answer.unread, "detail": answer.detail}
        done[member.key] = replace(member, **fields)

    for member in members:
        if member.pin is None or (member.guest and reading == "tools"):
            continue
        if (stored := private.get(key(member))) is None:
            todo.append(member)
        else:
            settle(member, Answer(documents.load("reading", stored, key(member))))
    tasks = [Task(reading, member.url, str(member.pin)) for member in todo]
    for member, answer in _ask(deployment, f"Read the {reading} of", todo, tasks):
        # After an upgrade in mid-run, a new child has another method than this process.
        if answer.whole and answer.value["method_sha256"] == method.sha256:
            private.put_if_absent(key(member), documents.dump("reading", answer.value, readable=False))
        settle(member, answer)
    return list(done.values())


def _ask(
    deployment: Deployment, verb: str, members: Sequence[Member], tasks: Sequence[Task]
) -> Iterator[tuple[Member, Answer]]:
    for finished, (n, answer) in enumerate(deployment.readers.ask_all(tasks), 1):
        if finished % _PROGRESS_EVERY == 0 or finished == len(tasks):
            deployment.progress(f"{verb} {finished} of {len(tasks)}.")
        yield members[n], answer


def _unread(member: Member, answer: Answer) -> Member:
    return replace(member, zombies_unread=answer.unread, tools_unread=answer.unread, detail=answer.detail)


def _digest(*parts: str | None) -> str:
    return documents.sha256(json.dumps(parts).encode())[:32]
