# Judges each pull request against its base, built in the same job. Save it in .github/workflows/.
name: performance
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    # Any image with hwcount, git and your compiler.
    container: ${{ vars.BUILD_IMAGE }}
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
          fetch-depth: 2
      - name: Build
        # What is checked out is the pull request merged into its base, so the first parent is that
        # base. The event's base.sha can be older, and would blame the request for others' changes.
        run: |
          git -C head worktree add --detach ../base HEAD^1
          make -C base
          make -C head
      - name: Measure the base
        # A benchmark that the base cannot run yet gets no entry, and so is new.
        run: |
          cp head/bench.suite base/
          hwcount check --suite base/bench.suite --baseline base.json --update --jobs "$(nproc)" ||
            test -s base.json
      - name: Check
        run: |
          hwcount check --suite head/bench.suite --baseline base.json --jobs "$(nproc)" \
            --export-markdown "$GITHUB_STEP_SUMMARY"
