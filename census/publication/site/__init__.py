"""The static site: a function of the public store alone, and of no clock."""

from census.publication.site.contents import announce_tracker
from census.publication.site.refresh import first_difference, refresh_site

__all__ = ["announce_tracker", "first_difference", "refresh_site"]
