# Judges each pull request against the committed bench.json. Save it in .github/workflows/.
name: performance
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    # An image with hwcount, and with the compiler and the C library that made the baseline.
    container: ${{ vars.BUILD_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          make
      - name: Check
        run: |
          hwcount check --suite bench.suite --baseline bench.json --strict --jobs "$(nproc)" \
            --export-markdown "$GITHUB_STEP_SUMMARY"
