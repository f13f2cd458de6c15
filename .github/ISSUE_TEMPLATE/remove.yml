# `census consent sync` finds a request by the label of its first field. Keep that as it is.
name: Remove my repository
description: Take a repository's name out of the index.
title: Remove a repository
body:
  - type: markdown
    attributes:
      value: |
        Its name and the salts of its rows are taken down for all weeks. Its anonymous rows stay, and so does anything that was released in the tool survey.

        This issue is public. To answer a notice about a finding, reply to the notice instead.
  - type: input
    id: repository
    attributes:
      label: Repository to remove
      description: A public repository on GitHub.
      placeholder: owner/name
    validations:
      required: true
  - type: markdown
    attributes:
      value: |
        **Proof of control.** If the repository belongs to the account that opens this issue, that is enough.
        Otherwise commit `.github/agent-census.txt` to its default branch, with one line of three words:
        `remove`, your repository, and this issue as `owner/name#number`. For example:

            remove acme/agent example/census#12

        Leave the issue open: only open issues are read. You can delete the file once the request has counted.
