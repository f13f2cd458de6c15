import json

import pytest

from census.cohort.frame import load_frame
from census.cohort.listing import MAX_LINES, read_listing
from census.errors import CensusError
from tests.support.repos import build, line

GITHUB = "https://git.example.org"
PLAIN = "acme/alpha\nacme/beta\n"
TABLE = """\
repo,stars,license,fork,archived,topics
acme/alpha,1200,MIT,false,false,mcp-server langchain
acme/beta,90,,true,false,
"""
OBJECTS = [
    {
        "repo": "acme/alpha",
        "stars": 1200,
        "license": "MIT",
        "fork": False,
        "archived": False,
        "topics": ["mcp-server", "langchain"],
    },
    {"repo": "acme/beta", "stars": 90, "license": None, "fork": True},
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "list"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_listing(path, load_frame(), GITHUB, tmp_path).candidates

    return read


def test_a_clean_table_gives_every_fact(read):
    alpha, beta = read(TABLE)
    assert (alpha.key, alpha.name, alpha.url) == (
        "github.com/acme/alpha",
        "acme/alpha",
        f"{GITHUB}/acme/alpha.git",
    )
    assert (alpha.stars, alpha.license, alpha.fork, alpha.archived) == (1200, "MIT", False, False)
    assert alpha.strata == ["mcp-server", "langchain"]
    assert (beta.stars, beta.license, beta.fork, beta.strata) == (90, "", True, ["listed"])


def test_a_plain_list_gives_no_facts(read):
    assert [(c.name, c.stars, c.license, c.fork) for c in read(PLAIN)] == [
        ("acme/alpha", None, None, None),
        ("acme/beta", None, None, None),
    ]


@pytest.mark.parametrize(
    "clean", [PLAIN, TABLE, "\n".join(map(json.dumps, OBJECTS))], ids=["plain", "csv", "jsonl"]
)
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.encode("utf-8-sig"), id="bom"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="utf-16"),
        pytest.param(lambda text: text.encode("utf-16-be"), id="utf-16 without a mark"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="cr"),
        pytest.param(lambda text: "\n \n" + text.replace("\n", "\n\n"), id="blank lines"),
        pytest.param(lambda text: text.replace("\n", "  \n").rstrip(), id="trailing space"),
        pytest.param(lambda text: '# my "list\n' + text.replace("\n", "\n  # acme/gamma\n"), id="comments"),
        pytest.param(lambda text: f"# caf\xe9\n{text}".encode("cp1252"), id="windows-1252"),
        pytest.param(lambda text: f"{text}\n{text}", id="everything twice"),
        pytest.param(lambda text: f"```text\n// from a chat\n{text}\n```\n", id="fenced"),
        pytest.param(lambda text: f"Exported 3/9/2026\nPicks:\n{text}", id="dated title"),
        pytest.param(lambda text: f"Agent repositories, March 2026\n\n{text}", id="title"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, clean, save):
    assert read(save(clean)) == read(clean)


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        "sep=;\n" + TABLE.replace(",", ";"),
        "Cohort for March;;;;;\n;;;;;\n" + TABLE.replace(",", ";") + ";;;;;\n",
        TABLE.replace("repo,stars,license,fork,archived", "Repository, Stars ,LICENCE,Is Fork,is_archived"),
        "# " + TABLE,
        TABLE.replace("1200", '"1,200"'),
        TABLE.replace(",", ";").replace("1200", "1,200"),
        TABLE.replace("1200", "1.200"),
        TABLE.replace("1200", "1\u202f200"),
        TABLE.replace("1200", "1200.0"),
        TABLE.replace("1200", "1.2k"),
        TABLE.replace("1200", "1.20E+03"),
        TABLE.replace("false", "NO").replace("true", "Yes"),
        TABLE.replace("false", "").replace("true", "1"),
        TABLE.replace("mcp-server langchain", '"MCP-Server, langchain"'),
        TABLE.replace("\n", ",\n"),
        TABLE.replace("langchain", "langchain # the main one"),
        "notes," + TABLE.replace("\nacme", '\n"two\nlines, here",acme'),
        "owner," + TABLE.replace("repo,", "name,").replace("acme/", "acme,"),
        json.dumps(OBJECTS, indent=2),
        "\n".join(map(json.dumps, OBJECTS)).replace('"MIT"', '{"spdx_id": "MIT"}').replace("1200", '"1,200"'),
    ],
)
def test_a_table_as_programs_write_it_reads_like_a_clean_one(read, saved):
    assert read(saved) == read(TABLE)


@pytest.mark.parametrize(
    "spelling",
    [
        "acme/alpha.git",
        "acme/alpha/",
        "ACME/Alpha",
        '"acme/alpha"',
        "acme/alpha;",
        "acme/alpha  # the first, and best",
        "https://github.com/acme/alpha",
        "https://GitHub.com/acme/alpha.git/",
        "http://www.github.com/acme/alpha/tree/main/docs?tab=readme#top",
        "github.com/acme/alpha",
        "git@github.com:acme/alpha.git",
        "ssh://git@github.com:22/acme/alpha.git",
        "git+https://github.com/acme/alpha.git",
        "acme/alpha\nhttps://github.com/ACME/alpha.git",
    ],
)
def test_every_spelling_is_one_repository(read, spelling):
    assert [(c.key, c.url.lower()) for c in read(spelling)] == [
        ("github.com/acme/alpha", f"{GITHUB}/acme/alpha.git")
    ]


def test_another_host_is_part_of_the_key(read):
    (candidate,) = read(
        "git@forge.example.org:group/sub/Alpha.git\nhttps://forge.example.org/group/sub/alpha"
    )
    assert candidate.key == "forge.example.org/group/sub/alpha"
    assert candidate.url == "https://forge.example.org/group/sub/Alpha.git"


@pytest.mark.parametrize(
    "spelling", ["{}", "{}/", "{}.git", "{}/.git", "file://{}", "my org/Alpha", "./x/../my org/Alpha"]
)
def test_a_local_repository_is_named_by_its_last_two_parts(read, tmp_path, spelling):
    path = tmp_path / "my org" / "Alpha"
    build(path, line("text"))
    (candidate,) = read(spelling.format(path))
    assert (candidate.key, candidate.name, candidate.url) == ("local:my org/alpha", "my org/alpha", str(path))


@pytest.mark.parametrize(
    ("content", "line_number", "cause"),
    [
        ("acme/alpha\n--upload-pack=touch x", 2, "starts with '-'"),
        ("-o ProxyCommand=x", 1, "starts with '-'"),
        ("ext::sh -c touch% x", 1, "transport 'ext::' is refused"),
        ("fd::7", 1, "transport 'fd::' is refused"),
        ("git://127.0.0.1/acme/alpha", 1, "transport 'git://' is refused"),
        ("ftp://127.0.0.1/acme/alpha", 1, "transport 'ftp://' is refused"),
        ("ssh://-oProxyCommand=x/acme/alpha", 1, "does not lead to"),
        ("https://me:hunter2@github.com/acme/alpha", 1, "holds credentials"),
        ("https://github.com/acme", 1, "does not lead to"),
        ("acme/alpha\nbeta", 2, "not a repository"),
        ("beta\nacme/alpha", 1, "not a repository"),
        ("acme alpha/beta", 1, "not a repository"),
        ("acme/\x1b[2Jalpha", 1, "control character"),
        ("acme/alpha,1200", 1, "no header"),
        ("acme/gamma\n" + TABLE, 1, "above the header"),
        (TABLE.replace("1200", "1,200"), 2, "split at their comma"),
        ("repo,stars\nacme/alpha,1,200", 2, "3 values under 2 headings"),
        (TABLE.replace("1200", "many"), 2, "not a number of stars"),
        (TABLE.replace("1200", "-5"), 2, "not a number of stars"),
        (TABLE.replace("1200", "80.000"), 2, "two ways"),
        (TABLE.replace("90", ""), 3, "stars are missing"),
        ("repo,visibility\nacme/alpha,secret", 2, "not a visibility"),
        ("repo,private\nacme/alpha,no\nacme/alpha,yes", 3, "another value for private"),
        (TABLE.replace("true", "maybe"), 3, "neither true nor false"),
        (TABLE.replace("acme/beta", ""), 3, "no repository is given"),
        (TABLE.replace("mcp-server", '"mcp-server'), 2, "quote"),
        (TABLE + "acme/alpha,5,MIT,false,false,\n", 4, "on line 2 too"),
        ("/one/acme/alpha\n/two/acme/alpha", 2, "would both be called acme/alpha"),
        ('{"repo": "acme/alpha"}\n{"repo": "acme/beta"', 2, "not valid JSON"),
        ('{"repo": "acme/alpha"}\n{"repo": 7}', 2, "no repository is given"),
        ('{"repo": ' + "[" * 100_000, 1, "not valid JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_is_named_with_its_cause(read, content, line_number, cause):
    with pytest.raises(CensusError) as error:
        read(content)
    assert f"line {line_number}:" in error.value.cause
    assert cause in error.value.cause
    assert "hunter2" not in str(error.value)


def test_several_bad_lines_are_reported_together(read):
    with pytest.raises(CensusError) as error:
        read("acme/alpha\n-x\nacme/beta\next::y\n")
    assert [text.split(": ")[0][-6:] for text in error.value.cause.splitlines()] == ["line 2", "line 4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "lists no repository"),
        ("# nothing\nrepo,stars\n", "lists no repository"),
        (b"PK\x03\x04rest", "workbook"),
        (b"\x7fELF\x02\x00\x00", "not a text file"),
        ("a/b\n" * (MAX_LINES + 1), "over the limit"),
        ("a/" + "b" * 100_000, "characters long"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_is_no_list_is_refused(read, content, cause):
    with pytest.raises(CensusError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "saved",
    [
        "repo,private\nacme/alpha,\nacme/beta,TRUE",
        "Repository;Is Private\nacme/alpha;no\nacme/beta;yes",
        "repo,visibility\nacme/alpha,PUBLIC\nacme/beta,Private",
        "repo,visibility\nacme/alpha,\nacme/beta,internal",
        "repo,public\nacme/alpha,x\nacme/beta,",
        "repo,private,visibility\nacme/alpha,false,public\nacme/beta,false,internal",
        '{"nameWithOwner": "acme/alpha"}\n{"nameWithOwner": "acme/beta", "isPrivate": true}',
        '{"repo": "acme/alpha"}\n{"repo": "acme/beta", "public": false}',
    ],
)
def test_a_list_can_say_that_a_repository_is_not_public(read, saved):
    assert [candidate.private for candidate in read(saved)] == [False, True]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_an_accent_survives_each_encoding(read, encoding):
    (one,) = read("repo;stars\n/srv/José/café;1\xa0200\n".encode(encoding))
    assert (one.url, one.stars) == ("/srv/José/café", 1200)
