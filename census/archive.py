"""Everything that a deployment keeps: its two stores and the keys that open them."""

from dataclasses import dataclass

from census.receipts.keyring import Keyring
from census.store import Store


@dataclass(frozen=True)
class Archive:
    private: Store
    public: Store
    keyring: Keyring
