# Judges each merge request against the committed bench.json. Add it to .gitlab-ci.yml.
performance:
  # An image with hwcount, and with the compiler and the C library that made the baseline.
  image: $BUILD_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      make
      hwcount check --suite bench.suite --baseline bench.json --strict --jobs "$(nproc)" \
        --export-markdown performance.md
  artifacts:
    when: always
    expose_as: performance
    paths: [performance.md]
