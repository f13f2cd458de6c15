"""The stand-in is only worth something if it answers as GitHub's published OpenAPI description says."""

import json

import pytest
from githubkit_schemas.v2026_03_10 import models
from pydantic import ValidationError

from tests.support.github import Repo, rate_limited

SEARCH = {"q": "topic:mcp-server fork:true stars:>=80", "per_page": 100, "page": 1}


@pytest.mark.parametrize(
    ("path", "params", "status", "schema"),
    [
        ("/search/repositories", SEARCH, 200, "SearchRepositoriesGetResponse200"),
        ("/search/repositories", {**SEARCH, "page": 11}, 422, "ValidationError"),
        ("/repos/acme/alpha", None, 200, "FullRepository"),
        ("/repos/acme/former", None, 200, "FullRepository"),
        ("/repos/acme/blocked", None, 451, "BasicError"),
        ("/repos/acme/nothing", None, 404, "BasicError"),
        ("/rate_limit", None, 200, "RateLimitOverview"),
    ],
)
def test_replies_follow_githubs_schemas(hub, client, path, params, status, schema):
    hub.repos = [
        Repo(1, "acme/alpha", former_names=["acme/former"]),
        Repo(2, "acme/blocked", blocked=451, license=None, fork=True),
    ]
    reply = client.get(path, params)
    assert reply.status == status
    assert getattr(models, schema).model_validate_json(reply.body, strict=True).model_fields_set


def test_a_rate_limit_is_a_basic_error():
    assert "rate limit" in models.BasicError.model_validate(rate_limited()[1]).message


def test_the_schemas_would_notice_a_missing_field(hub):
    item = {**hub.item(Repo(1, "acme/alpha")), "score": 1.0}
    del item["stargazers_count"]
    with pytest.raises(ValidationError):
        models.RepoSearchResultItem.model_validate_json(json.dumps(item))
