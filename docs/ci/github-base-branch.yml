# Judges each pull request against its base, built in the same job. Save it in .github/workflows/.
name: performance
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    # Any image with hwcount and your compiler.
    container: ${{ vars.BUILD_IMAGE }}
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/checkout@v4
        with:
          path: base
          ref: ${{ github.event.pull_request.base.sha }}
      - name: Build
        run: |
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
