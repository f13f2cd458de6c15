import json
from itertools import product

import pytest
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from census import methods
from census.signing import envelope
from census.verification.scores import FORMULAS, SURVEY_METHODS
from census.zombies.score import score
from tests.support.weeks import files
from tests.vectors.forgery import FIXTURE, STRANGER, fixture_keys, public

KEYS = [
    SSlibKey(public(key), "ed25519", "ed25519", {"public": public(key)})
    for key in (*fixture_keys(), STRANGER)
]


def test_securesystemslib_accepts_every_kind_of_receipt():
    stored = (
        line
        for data in files(FIXTURE).values()
        for line in data.splitlines()
        if line.startswith(b'{"payload"')
    )
    kinds = set()
    for receipt in (*stored, envelope.sign(STRANGER, "fresh", {"é": {"sha256": "00"}}, {"text": "☃"})):
        theirs = Envelope.from_dict(json.loads(receipt))
        theirs.verify(KEYS, 1)
        kinds.add(json.loads(theirs.payload)["predicateType"].split(":")[2])
    assert kinds >= {
        "fresh",
        "manifest",
        "index-row",
        "survey",
        "log-entry",
        "names",
        "release",
        "private-index",
    }
    theirs.payload += b" "
    with pytest.raises(VerificationError):
        theirs.verify(KEYS, 1)


def test_no_bit_of_a_receipt_can_change():
    receipt = envelope.sign(STRANGER, "test", {}, {"n": 1})
    assert envelope.read(receipt, "test", None, "it").predicate == {"n": 1}
    for position in range(len(receipt)):
        for bit in range(8):
            changed = bytearray(receipt)
            changed[position] ^= 1 << bit
            with pytest.raises(envelope.BadReceipt):
                envelope.read(bytes(changed), "test", None, "it")


def test_the_verifier_has_the_formula_of_every_shipped_method():
    for name in (name for name in methods.names() if name.startswith("zombies")):
        for walking, revivals, kept in product(range(45), range(0, 130, 7), range(8)):
            inputs = {"walking": walking, "revivals": revivals, "retractions": kept and 9, "kept": kept}
            assert FORMULAS[name](**inputs) == score(inputs, name)
    assert {*FORMULAS, *SURVEY_METHODS} == set(methods.names())
