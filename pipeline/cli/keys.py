"""`census keys`: replacing a deployment's keys."""

import sys
from datetime import UTC, datetime

import click

from pipeline.cli.confirmation import confirm, yes_option
from pipeline.cli.output import json_option, print_json, say
from pipeline.settings import load_settings
from resources.rotation import rotate_master_key, rotate_signing_key


@click.group("keys")
def command() -> None:
    """Replace the master key or the signing key.

    \b
    Example:
      census keys rotate-master
    """


@command.command("rotate-master")
@json_option
def rotate_master(as_json: bool) -> None:
    """Put the salts and the signing key under a new master key. Nothing public changes.

    A master.key file is replaced by a new one. A key in CENSUS_MASTER_KEY is replaced by the one that you
    give in CENSUS_NEW_MASTER_KEY. If this is interrupted, run it again.

    \b
    Example:
      census keys rotate-master
    """
    settings = load_settings()
    fingerprint, retired = rotate_master_key(settings)
    if as_json:
        print_json({"fingerprint": fingerprint, "retired_file": retired and str(retired)})
        return
    say(f"The keyring is under a new master key, whose fingerprint is {fingerprint}.")
    if settings.master_key:
        say("Now set CENSUS_MASTER_KEY to the new key everywhere, and unset CENSUS_NEW_MASTER_KEY.")
    else:
        say(f"Back up {settings.master_key_file} now, apart from the private store.")
    kept = f" It is kept as {retired}." if retired else ""
    say(f"Older backups open only with the old key: destroy it when you no longer need them.{kept}")


@command.command("rotate-signing")
@yes_option
@json_option
def rotate_signing(yes: bool, as_json: bool) -> None:
    """Sign with a new key from now on. The old key signs for it in the log, and old weeks still verify.

    If this is interrupted, `census repair` finishes it.

    \b
    Example:
      census keys rotate-signing
    """
    if sys.stdin.isatty():
        confirm("Retire the signing key? The public log will say so for good.", yes)
    *retired, key = rotate_signing_key(load_settings(), datetime.now(UTC)).keyring.signing_keys
    if as_json:
        print_json({"key": key, "retired": retired})
        return
    say(f"The log is now signed by {key}.")
    say("Announce it where readers got the old key. Back up the private store: older backups lack this key.")
