"""The verdict on each of a tool's three hints. A claim that promises nothing gets none."""

from census.tools.model import Behaviour, HintClaim, Hints, Operation, OwnBody, Verdict

VERDICTS: dict[OwnBody | Behaviour, Verdict] = {
    "effect": "contradicted",
    "writes": "contradicted",
    "no_effect": "consistent",
    "reads": "consistent",
    "not_observable": "not_observable",
    "unknown": "not_observable",
}
_STAYS_ON_THE_MACHINE = ("file", "memory")


def judge_hints(
    operations: list[Operation],
    behaviour: Behaviour,
    read_only: HintClaim,
    destructive: HintClaim,
    open_world: HintClaim,
) -> Hints:
    only_adds = destructive is False and read_only is not True
    return {
        "read_only": {"claim": read_only, "verdict": VERDICTS[behaviour] if read_only is True else None},
        "destructive": {"claim": destructive, "verdict": _only_adds(operations) if only_adds else None},
        "open_world": {
            "claim": open_world,
            "verdict": _is_closed(operations) if open_world is False else None,
        },
    }


def deletes_for_caller(operation: Operation) -> bool:
    """Whether an operation contradicts `destructiveHint: false`. An update does not."""
    return operation["does"] == "deletes" and operation["caller"] != "none" and not operation["reason"]


def goes_anywhere(operation: Operation) -> bool:
    """Whether an operation contradicts `openWorldHint: false`."""
    return operation["kind"] == "http" and operation["caller"] == "chooses"


def _only_adds(operations: list[Operation]) -> Verdict:
    if any(map(deletes_for_caller, operations)):
        return "contradicted"
    return "consistent" if all(one["does"] in ("reads", "adds") for one in operations) else "not_observable"


def _is_closed(operations: list[Operation]) -> Verdict:
    if any(map(goes_anywhere, operations)):
        return "contradicted"
    is_local = all(one["kind"] in _STAYS_ON_THE_MACHINE and one["does"] != "unknown" for one in operations)
    return "consistent" if is_local else "not_observable"
