"""An edition's two salts: made once, stored encrypted, and never made again."""

import json

from census.editions.stores import Stores
from census.errors import Nameless
from census.formats.private import Table
from census.signing.identifiers import TABLES
from census.signing.keyring import new_secret
from census.weeks import Edition

Salts = dict[Table, str]

SALTS = "salts.json"


def salts_key(edition: Edition) -> str:
    return f"{edition.folder}/{SALTS}"


def create_salts(stores: Stores, edition: Edition) -> None:
    """Make the salts of an edition that is being drafted. Salts that exist stay."""
    secret = json.dumps({table: new_secret() for table in TABLES}).encode()
    stores.private.put_if_absent(salts_key(edition), stores.keyring.encrypt(secret, salts_key(edition)))


def load_salts(stores: Stores, edition: Edition) -> Salts:
    stored = stores.private.get(salts_key(edition))
    if stored is None:
        raise Nameless(
            f"The salts of {edition} are missing from the private store. New ones would not fit its rows.",
            f"Restore {salts_key(edition)} from a backup.",
        )
    salts: Salts = json.loads(stores.keyring.decrypt(stored, salts_key(edition)))
    return salts
