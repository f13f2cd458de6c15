"""A step that only changed its number never left, but a number that says something is part of a rule."""

import pytest

from tests.support.repos import line
from tests.zombies.golden import STEPS
from tests.zombies.scripts import page, read, verdicts

LABELS = [
    "**Step {n}:** {step}",
    "Phase {n} — {step}",
    "**Rule #{n}**: {step}",
    "Step {letter}: {step}",
    "Stage {roman}: {step}",
    "**{n}. {step}**: do it well",
    "**2.{n} {step}**: do it well",
    "({n}) {step}: do it well",
    "{letter}) {step}: do it well",
    "{step} (step {n}): do it well",
    "{step}: if it fails, go back to step {n}",
    "第{n}步：{step}",
    "{n}、{step}：好",
    "**Gate {n}**: {step}",
    "R{n}: {step}",
    "SEC-0{n}: {step}",
]


def numbered(label, steps):
    numbers = zip(steps, range(1, 5), "abcd", ["I", "II", "III", "IV"], strict=False)
    return [label.format(step=step, n=n, letter=letter, roman=roman) for step, n, letter, roman in numbers]


@pytest.mark.parametrize("label", LABELS)
def test_only_the_step_that_left_and_returned_is_found(tmp_path, label):
    whole = numbered(label, STEPS)
    reading = read(tmp_path, line(page(*whole), page(*numbered(label, STEPS[1:])), page(*whole)))
    assert verdicts(reading) == [("walking", whole[0], "c2", "c3")]
    assert reading["inputs"]["retractions"] == 1


def test_numbered_headings_and_rows_are_spared_in_the_wide_reading(tmp_path):
    def text(steps):
        forms = [
            "## Step {n}: {step} for the release",
            "### {n}. {step}, and then wait",
            "| {n} | {step} | by hand |",
        ]
        return page() + "\n\n".join(row for form in forms for row in numbered(form, steps))

    reading = read(tmp_path, line(text(STEPS), text(["Clean the tree", *STEPS]), text(STEPS)), wide=True)
    assert reading["wide"]["findings"] == []


@pytest.mark.parametrize("name", ["Integration tests", "Tests that need a real database"])
def test_a_count_in_a_table_goes_up_and_down(tmp_path, name):
    rows = (f"{page()}\n| {name} | {n} | 12 | 340 | 7 |\n" for n in (10, 11, 10))
    assert read(tmp_path, line(*rows), wide=True)["wide"]["findings"] == []


@pytest.mark.parametrize(
    "rule", ["Python {n}: use it", "{n}-space indent: always", "retries: {n}", "**{n} approvals**: to merge"]
)
def test_another_number_is_another_rule(tmp_path, rule):
    reading = read(tmp_path, line(*(page(rule.format(n=n)) for n in (2, 3, 2))))
    assert verdicts(reading) == [("walking", rule.format(n=2), "c2", "c3")]
