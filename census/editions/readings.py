"""The two readings of a week, and the identity of the method that each one follows today."""

from functools import cache
from typing import Literal

from census import methods
from census.errors import Outage
from census.formats.private import Table
from census.methods.identity import MethodIdentity, identify
from census.tools import languages

Reading = Literal["zombies", "tools"]
READING_OF: dict[Table, Reading] = {"index": "zombies", "survey": "tools"}


@cache
def present_method(reading: Reading) -> MethodIdentity:
    if reading == "zombies":
        return identify(methods.load(methods.ZOMBIES), "zombies")
    grammars = {adapter.grammar.replace("_", "-") for adapter in languages.ADAPTERS.values()}
    return identify(methods.load(methods.TOOLS), "tools", ["tree-sitter", *grammars])


def require_grammars() -> None:
    """A missing grammar is this machine's fault, and says nothing about a repository."""
    if missing := [language for language in languages.ADAPTERS if not languages.is_available(language)]:
        raise Outage(
            f"The grammar for {', '.join(missing)} is not installed, or does not fit this tree-sitter.",
            "No tools were read without it. Install census again, then run this again.",
        )
