"""`census keys rotate-signing`."""

from dataclasses import replace
from datetime import UTC, datetime

import click

from census.disclosure.names import refresh_public
from census.publication import log
from census.receipts.keyring import Keyring, new_secret
from pipeline.cli.output import json_option, print_json, say
from pipeline.settings import load_settings
from resources.keys import open_archive, replace_keyring


@click.command("rotate-signing")
@json_option
def command(as_json: bool) -> None:
    """Sign with a new key from now on. The old key signs for it in the log, and old weeks still verify.

    If this is interrupted, run it again.

    \b
    Example:
      census keys rotate-signing
    """
    settings, now = load_settings(), datetime.now(UTC)
    archive = open_archive(settings)

    def with_new_key(keyring: Keyring) -> Keyring:
        if not log.rotation_is_finished(replace(archive, keyring=keyring)):
            return keyring
        return replace(keyring, signing_seeds=[*keyring.signing_seeds, new_secret()])

    # The keyring first: a log that had passed to a key which nobody holds could never go on.
    archive = replace(archive, keyring=replace_keyring(settings, with_new_key))
    log.hand_over(archive, now)
    refresh_public(archive, now)
    *retired, key = archive.keyring.signing_keys
    if as_json:
        print_json({"key": key, "retired": retired})
        return
    say(f"The log is now signed by {key}.")
    say("Announce it where readers got the old key. Back up the private store: older backups lack this key.")
