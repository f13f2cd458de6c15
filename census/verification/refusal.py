"""Why a publication is refused. The codes are the same in all three verifiers."""

from census.errors import NotVerified

_INTERRUPTED = "If publishing was interrupted, the publisher mends that by running it again."
_NEXT_STEPS = {
    "missing": "If this is a copy, fetch it again. If it is the original, tell its publisher.",
    "unlogged": _INTERRUPTED,
    "truncated": _INTERRUPTED,
    "stale_names": _INTERRUPTED,
    "stale_site": "Do not rely on the pages. If they are being written, try again. If that was interrupted, "
    "the publisher mends it with `census repair`.",
    "unknown_method": "A newer release of census may know it.",
    "unknown_format": "A newer release of census may know it.",
    "wrong_key": "Check where you got the key, and that this is the publication you meant.",
    "download": "The publisher can delete it, and `census repair` writes it again.",
    "page": "Do not rely on that file. If the site was being written, try again; else tell its publisher.",
    "history": "Keep the entry that you saw earlier: it is your evidence.",
}


class Refusal(NotVerified):
    def __init__(self, code: str, path: str, cause: str) -> None:
        super().__init__(cause, _NEXT_STEPS.get(code, "Do not rely on this copy of the publication."))
        self.code = code
        self.path = path


def require(holds: object, code: str, path: str, fault: str) -> None:
    """`fault` goes on from the path: "does not have the signed hash"."""
    if not holds:
        raise Refusal(code, path, f"{path} {fault}.")
