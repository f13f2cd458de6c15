"""A backup as a file, and opening one.

A backup is a zip file: the keyring as it is stored, and every other file compressed and encrypted under that
keyring. It opens with the master key, and never holds it. Its supplement lies beside it in the same format,
and holds what the stores have gained since.
"""

import contextlib
import errno
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from census.errors import CensusError, NotVerified, Outage
from census.formats import documents
from census.formats.private import BackupContents
from census.signing.keyring import KEYRING, Keyring, WrongMasterKey, unlock_with_any

CONTENTS = "contents.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError, RuntimeError, ValueError)


class OtherKey(CensusError):
    """The backup is of another deployment, or from before a rotation."""


@dataclass(frozen=True)
class Part:
    """One store's files in a backup."""

    keyring: Keyring
    folder: str
    holders: dict[str, zipfile.ZipFile]

    def get(self, key: str) -> bytes:
        name = self.folder + key
        return zlib.decompress(self.keyring.decrypt(self.holders[key].read(name), name))

    def keys(self, folder: str = "") -> list[str]:
        return sorted(key for key in self.holders if not folder or key.startswith(f"{folder}/"))


class Backup(NamedTuple):
    made_at: str
    keyring: Keyring
    stored_keyring: bytes
    private: Part
    public: Part


def supplement_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.since")


@contextlib.contextmanager
def opened(path: Path, keys: Sequence[str], *, checked: bool = True) -> Iterator[Backup]:
    """Open a backup together with its supplement. If it is `checked`, every file has been decrypted once."""
    with opened_alone(path, keys, checked=checked) as backup:
        if not supplement_of(path).exists():
            yield backup
            return
        with opened_alone(supplement_of(path), keys, checked=checked) as later:
            backup.private.holders.update(later.private.holders)
            backup.public.holders.update(later.public.holders)
            yield backup._replace(made_at=later.made_at)


@contextlib.contextmanager
def opened_alone(path: Path, keys: Sequence[str], *, checked: bool = True) -> Iterator[Backup]:
    with path.open("rb") as stream:
        try:
            file = zipfile.ZipFile(stream)
            keyring, _ = unlock_with_any(stored_keyring := file.read(KEYRING), keys)
            contents = documents.load(
                BackupContents, Part(keyring, "", {CONTENTS: file}).get(CONTENTS), CONTENTS
            )
            parts = [
                Part(keyring, f"{part}/", dict.fromkeys(getattr(contents, part), file))
                for part in ("private", "public")
            ]
            for part in parts if checked else ():
                for key in part.holders:
                    part.get(key)
        except WrongMasterKey:
            raise OtherKey(
                f"The master key does not open {path}.",
                "If the key was rotated after this backup, give the old one with --old-key FILE.",
            ) from None
        except (CensusError, OSError, *_DAMAGE) as error:
            # A wrong offset in a damaged zip file gives EINVAL. Any other error is the disk's or the mount's.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise Outage(f"Cannot read {path}: {error.strerror}.", "Try again.") from None
            raise NotVerified(
                f"{path} is damaged, from a newer release, or no backup at all.",
                "Nothing was restored. Use another backup.",
            ) from None
        yield Backup(contents.made_at, keyring, stored_keyring, *parts)
