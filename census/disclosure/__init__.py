"""What stands between a finding and a name: salts, the ledger, consent and releases."""
