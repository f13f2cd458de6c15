"""The sections of the method file that the reading follows."""

from census import methods

METHOD = methods.load(methods.ZOMBIES)
FILES = METHOD.data["files"]
RULES = METHOD.data["rules"]
HISTORY = METHOD.data["history"]
SCORE = METHOD.data["score"]
LIMITS = METHOD.data["limits"]
