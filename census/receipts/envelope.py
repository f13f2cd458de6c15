"""Receipts: in-toto Statements in DSSE envelopes, signed with Ed25519.

A receipt is one line of canonical JSON. Its key id is the public key itself, in hex.
"""

import base64
import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import rfc8785
from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from census.errors import NotVerified

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"

Subjects = Mapping[str, Mapping[str, str]]
"""What a statement is about: for each name, its digests by algorithm."""


class Statement(NamedTuple):
    subjects: dict[str, dict[str, str]]
    predicate: dict[str, Any]
    signer: str


def predicate_type(kind: str) -> str:
    return f"urn:agent-census:{kind}:v1"


def public_key(key: SigningKey) -> str:
    return bytes(key.verify_key).hex()


def plain(value: object) -> Any:
    """A value as receipts hold it: strings and integers only. Null fields go, and booleans are 0 or 1."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    raise TypeError(f"a receipt cannot hold a {type(value).__name__}")


def sign(key: SigningKey, kind: str, subjects: Subjects, predicate: Mapping[str, object]) -> bytes:
    """The same key and content always give the same bytes."""
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": digests} for name, digests in subjects.items()],
        "predicateType": predicate_type(kind),
        "predicate": predicate,
    }
    payload = rfc8785.dumps(plain(statement))
    signature = key.sign(_signed_bytes(payload)).signature
    envelope = {
        "payload": base64.b64encode(payload).decode(),
        "payloadType": PAYLOAD_TYPE,
        "signatures": [{"keyid": public_key(key), "sig": base64.b64encode(signature).decode()}],
    }
    return json.dumps(envelope, separators=(",", ":")).encode() + b"\n"


def read(receipt: bytes, kind: str, signers: Collection[str] | None, where: str) -> Statement:
    """The statement in a receipt that one of `signers` signed; with None, that its own key id signed."""
    try:
        envelope = json.loads(receipt)
        (signature,) = envelope["signatures"]
        payload = base64.b64decode(envelope["payload"], validate=True)
        signer = signature["keyid"]
        if signers is not None and signer not in signers:
            raise NotVerified(f"{where} is signed by another key than the expected one.")
        VerifyKey(bytes.fromhex(signer)).verify(
            _signed_bytes(payload), base64.b64decode(signature["sig"], validate=True)
        )
        statement = json.loads(payload)
        types = envelope["payloadType"], statement["_type"], statement["predicateType"]
        if types != (PAYLOAD_TYPE, STATEMENT_TYPE, predicate_type(kind)):
            raise NotVerified(f"{where} is not a {kind} receipt.")
        subjects = {subject["name"]: dict(subject["digest"]) for subject in statement["subject"]}
        return Statement(subjects, dict(statement["predicate"]), signer)
    except CryptoError:
        raise NotVerified(f"The signature of {where} does not hold.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise NotVerified(f"{where} is not a well-formed receipt.") from None


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)
