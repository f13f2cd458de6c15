from census.cohort.candidates import Candidate
from census.cohort.selection import select


def frame(size):
    return {"cohort_size": size, "strata": [{"name": name, "query": ""} for name in "abc"]}


def repo(number, stars, strata):
    return Candidate(f"github:{number}", f"acme/r{number}", "", list(strata), number, stars)


def test_strata_take_turns_whatever_their_stars():
    eligible = [*(repo(n, 9000 - n, "a") for n in range(1, 6)), repo(6, 90, "b"), repo(7, 80, "c")]
    assert list(select(eligible, frame(5)).items()) == [
        ("github:1", "a"),
        ("github:6", "b"),
        ("github:7", "c"),
        ("github:2", "a"),
        ("github:3", "a"),
    ]


def test_a_stratum_skips_what_another_took_and_keeps_its_turn():
    eligible = [repo(1, 500, "ab"), repo(2, 400, "a"), repo(3, 100, "b")]
    assert select(eligible, frame(2)) == {"github:1": "a", "github:3": "b"}


def test_equal_stars_go_by_numeric_id_in_any_input_order():
    eligible = [repo(100, 80, "a"), repo(9, 80, "a"), repo(20, 80, "a")]
    assert list(select(eligible, frame(9))) == ["github:9", "github:20", "github:100"]
    assert list(select(eligible[::-1], frame(9))) == ["github:9", "github:20", "github:100"]
