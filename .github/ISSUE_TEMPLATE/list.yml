# `census consent sync` finds a request by the label of its first field. Keep that as it is.
name: List my repository
description: Show a repository's name beside its index rows.
title: List a repository
body:
  - type: markdown
    attributes:
      value: |
        Its name, its commits as read and its scores for all weeks become public. You can ask for removal at any time, but copies cannot be recalled. This opens nothing in the tool survey.

        This issue is public. To answer a notice about a finding, reply to the notice instead.
  - type: input
    id: repository
    attributes:
      label: Repository to list
      description: A public repository on GitHub.
      placeholder: owner/name
    validations:
      required: true
  - type: markdown
    attributes:
      value: |
        **Proof of control.** If the repository belongs to the account that opens this issue, that is enough.
        Otherwise commit `.github/agent-census.txt` to its default branch, with one line of three words:
        `list`, your repository, and this issue as `owner/name#number`. For example:

            list acme/agent example/census#12

        Leave the issue open: only open issues are read. You can delete the file once the request has counted.
