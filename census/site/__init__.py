"""The static site: a function of the public store and the signing key alone, and of no clock."""

from census.site.contents import announce_contact
from census.site.refresh import first_difference, is_half_written, refresh_site

__all__ = ["announce_contact", "first_difference", "is_half_written", "refresh_site"]
