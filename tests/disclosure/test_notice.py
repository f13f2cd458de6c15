from census.disclosure.letters.notice import by_letter, draft
from census.disclosure.letters.parts import Sender
from tests.disclosure.office import W10, W11, flawed
from tests.support.records import PIN, tool

REPO = "acme/numbat"


def notice(office):
    sender = Sender("Example Lab", "census@example.org", "https://example.org/site/")
    return draft(office.entries(), 90, "https://example.org/census", office.now, sender)


def words(office):
    one = notice(office)
    return one.kind, " ".join(one.body.split())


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
        f"uvx --from 'git+https://example.org/census#subdirectory=checker' census tools . --at {PIN}",
        "could use this to create or overwrite a file, or to start a program that changes something",
        "https://example.org/site/method.html",
        "Write to census@example.org and say why",
        "Example Lab census@example.org Agent Census",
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


def test_each_state_has_its_letter(office):
    office.run(W10, flawed(REPO))
    steps = [
        (lambda: None, "first_notice", "You have 90 days"),
        (lambda: office.record(REPO, "notified"), "reminder", "On 2026-03-24 we told you"),
        (lambda: office.wait(days=91), "reminder", "ended on 2026-06-22"),
        (lambda: office.record(REPO, "disputed"), "disputed", "we will read it again"),
        (
            lambda: office.record(REPO, "resolved", statement="It is on purpose."),
            "upheld",
            "It is on purpose.",
        ),
        (lambda: office.release(W10, REPO), "published", "https://example.org/site/findings.html"),
        (
            lambda: office.record(REPO, "disputed"),
            "disputed",
            "for 2026-W10 stays, and now shows as disputed",
        ),
        (lambda: office.record(REPO, "withdrawn"), "withdrawn", "with the repository's name"),
    ]
    for act, kind, says in steps:
        act()
        assert (words(office)[0], says in words(office)[1]) == (kind, True), words(office)
    assert "will not name you" not in words(office)[1] and "without naming" not in words(office)[1]


def test_what_is_set_aside_needs_a_letter_only_if_its_maintainer_was_told(office):
    office.draft(W10, flawed(REPO))
    office.judge(*office.items(W10), "harmless")
    assert by_letter(office.entries()) == []
    office.record(REPO, "notified")
    assert "No figure counts it" in words(office)[1]


def test_a_letter_says_why_a_finding_is_gone(office):
    office.run(W10, flawed(REPO))
    office.run(W11, flawed(REPO, tool("other")))
    assert "as of 2026-W11: the tool is gone" in words(office)[1]
