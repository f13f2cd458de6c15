"""A frame as it is published. An operator's own words may name an owner, so none of them goes public.

No list of dangerous words would do: a topic, a label or a phrase to search for can all point at a product.
"""

from dataclasses import replace

from census.cohort.frame import LISTED, WITHHELD, Stratum, load_frame
from census.editions.record import WeekRecord
from census.signing.identifiers import keyed_hash

# With the default frame's, these are the licences that GitHub recognises.
_OTHER_LICENSES = (
    *("AGPL-3.0", "Artistic-2.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CECILL-2.1", "CERN-OHL-P-2.0"),
    *("CERN-OHL-S-2.0", "CERN-OHL-W-2.0", "EPL-1.0", "EPL-2.0", "EUPL-1.1", "EUPL-1.2", "GFDL-1.3"),
    *("GPL-2.0", "GPL-3.0", "LGPL-2.1", "LGPL-3.0", "LPPL-1.3c", "MPL-2.0", "MS-PL", "MS-RL", "NOASSERTION"),
    *("ODbL-1.0", "OFL-1.1", "OSL-3.0", "Vim"),
)


def with_public_frame(record: WeekRecord, secret: str) -> tuple[WeekRecord, dict[str, str]]:
    """Return the record with only the default frame's words, and the public name of each of its strata.

    What is withheld leaves a keyed digest, so that a reader still sees whether two weeks share a frame.
    """
    default, frame = load_frame(), record.frame
    known = {stratum["query"]: stratum["name"] for stratum in default["strata"]}
    licenses = {name.lower(): name for name in (*default["licenses"], *_OTHER_LICENSES)}

    def withheld(text: str) -> str:
        return f"{WITHHELD} {keyed_hash(secret, 'frame', text)[:12]}"

    names, strata = {LISTED: LISTED}, []
    for number, stratum in enumerate(frame["strata"], 1):
        query = stratum["query"]
        is_known = query in known and known[query] not in names.values()
        names[stratum["name"]] = name = known[query] if is_known else f"stratum-{number}"
        strata.append(Stratum(name=name, query=query if query in known else withheld(query)))
    public = {
        **frame,
        "name": default["name"] if frame["name"] == default["name"] else "custom",
        "licenses": [licenses.get(name.lower()) or withheld(name) for name in frame["licenses"]],
        "strata": strata,
    }
    funnel = record.funnel.copy()
    funnel["strata"] = {names[name]: n for name, n in record.funnel["strata"].items()}
    return replace(record, frame=public, funnel=funnel), names
