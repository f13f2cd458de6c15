"""Checking a publication with no secret and no trust. verify.mjs and the page are its two siblings."""
