"""The form that a stranger's JSON must have before anything is computed from it.

A shape names only the fields that a check uses, and allows any others. The publisher's own types in
census.formats are not used, because a verifier must also accept what older and newer releases write.
"""

import json
import re
from typing import Annotated, Any

import msgspec

from census.verification.refusal import Refusal


def matching(pattern: str) -> msgspec.Meta:
    return msgspec.Meta(pattern=rf"\A(?:{pattern})\Z")


DIGEST = re.compile(r"[0-9a-f]{64}")
WORD = re.compile(r"[a-z_]+")

Count = Annotated[int, msgspec.Meta(ge=0)]
Digest = Annotated[str, matching(DIGEST.pattern)]
Time = Annotated[str, matching(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z")]
Word = Annotated[str, matching(WORD.pattern)]


class Shape(msgspec.Struct):
    """Any JSON object."""


class OfEdition(Shape):
    week: Annotated[str, matching(r"[0-9]{4}-W[0-9]{2}")]
    revision: Count


class Method(Shape):
    name: str
    sha256: Digest


class Buckets(Shape):
    present: Count
    absent: Count
    not_observable: Count


def shaped(value: Any, shape: object, path: str) -> Any:
    """The value as it was given, if it has the shape. Checks compare values with all their fields."""
    try:
        msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Refusal("malformed", path, f"{path} is malformed. {error}.") from None
    return value


def same(one: object, other: object) -> bool:
    """Equality in which true is not 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
