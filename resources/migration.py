"""Moving a deployment from the folders in CENSUS_HOME to two buckets."""

from census.basics.store import Store
from census.disclosure.repair.interruptions import marked, require_finished
from census.errors import CensusError, Refused
from census.signing.keyring import KEYRING, Keyring
from resources.backup import lasting_keys
from resources.keys import master_keys
from resources.settings import Settings
from resources.stores import MOVED, open_folders, open_stores
from resources.stores.copying import add_missing, differing, some_of
from resources.stores.folder import FolderStore


def move_to_buckets(settings: Settings) -> dict[str, int]:
    """Close the folders, copy them and compare every byte. Returns how many files each store has.

    Run again, it finishes a move that was interrupted.
    """
    if not settings.uses_s3:
        raise CensusError("There is nowhere to move to.", "Set CENSUS_PRIVATE_URL and CENSUS_PUBLIC_URL.")
    (private, public), (to_private, to_public) = open_folders(settings), open_stores(settings)
    require_finished(private)
    require_finished(to_private, but="migrate")
    keyring = private.get(KEYRING)
    if keyring is None:
        raise CensusError(f"{settings.home} holds no deployment.", "Set CENSUS_HOME to the one to move.")
    if not settings.master_key:
        raise CensusError(
            "CENSUS_MASTER_KEY is not set.", f"Set it to the key in {settings.master_key_file}."
        )
    Keyring.unlock(keyring, master_keys(settings)[0])

    def compared() -> list[tuple[Store, Store, list[str]]]:
        copies: list[tuple[Store, Store, list[str]]] = [
            (private, to_private, [*lasting_keys(private), KEYRING, *private.keys("failures")]),
            (public, to_public, public.keys()),
        ]
        for source, target, _ in copies:
            if other := differing(source, target, target.keys()):
                raise Refused(
                    f"{target} holds files that {source} does not: {some_of(other)}.",
                    "Move to empty buckets. If this move was finished before, there is nothing left to do.",
                )
        return copies

    copies = compared()
    note = (
        f"`census migrate` copied the stores in this folder to {to_private} and {to_public}.\n"
        "Delete this file only to give up the move, and only if nothing has run on the buckets.\n"
    )
    # The first write shows that the buckets can be used, before the folders are closed.
    with marked(to_private, "migrate", "census migrate"):
        to_private.put_if_absent(KEYRING, keyring)
        FolderStore(settings.home).put(MOVED, note.encode())
        # Until nothing is left, which also catches a command that was still writing to the folders.
        while sum(add_missing(*copy) for copy in copies):
            copies = compared()
    return {"private": len(copies[0][2]), "public": len(copies[1][2])}
