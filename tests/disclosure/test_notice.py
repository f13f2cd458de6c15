from census.disclosure.notice import draft
from tests.disclosure.office import W10, W11, flawed
from tests.support.records import PIN, tool

REPO = "acme/numbat"


def notice(office):
    return draft(office.entries(), 90, "https://example.org/census", office.now)


def test_one_notice_tells_of_every_finding_and_what_to_do(office):
    deep = tool("export_page", deep="subprocess")
    deep["effects"][0]["chain"] = [{"file": "server.py", "line": 6, "text": "render(page)"}]
    office.run(W10, flawed(REPO, tool("peek_state", own="file_write"), deep, url="/home/private/numbat"))
    office.record(REPO, "attempted", note="a private remark")
    one = notice(office)
    assert one.entries == [entry.id for entry in office.entries()]
    text = " ".join(one.body.split())
    for part in (
        *one.entries,
        "server.py:4: readOnlyHint",
        "via server.py:6: render(page) server.py:7: open(target, 'w')",
        "pipx install git+https://example.org/census",
        f"census tools . --at {PIN}",
        "set the read-only hint to false",
        "90 days from the day this reaches you: until 2026-06-22",
        "If you disagree",
    ):
        assert part in text
    assert "private" not in text


def test_a_later_notice_has_only_the_news_and_a_reminder_has_the_real_deadline(office):
    office.run(W10, flawed(REPO))
    office.record(REPO, "notified", days=14)
    office.wait(days=3)
    assert "ends on 2026-04-07" in " ".join(notice(office).body.split())
    office.run(W11, flawed(REPO, tool("peek_state", own="file_write"), tool("second", own="message")))
    assert "second" in notice(office).body and "peek_state" not in notice(office).body


def test_a_withdrawn_finding_gets_a_correction_and_no_deadline(office):
    office.run(W10, flawed(REPO))
    office.record(REPO, "withdrawn")
    assert "correction" in notice(office).subject and "90 days" not in notice(office).body


def test_text_from_a_repository_stays_on_its_own_indented_line(office):
    hostile = "EVIL\n\n# @everyone ![x](http://127.0.0.1:9) ```\x1b[2J\u202e\r\u2028"
    found = tool(hostile, own="file_write", file=f"{hostile}.py")
    found["effects"][0]["text"] = hostile
    office.run(W10, flawed(REPO, found))
    lines = notice(office).body.split("\n")
    assert all(line.isprintable() for line in lines)
    quoting = [line for line in lines if "EVIL" in line or "@everyone" in line]
    assert len(quoting) == 3 and all(line.startswith("    ") for line in quoting)
