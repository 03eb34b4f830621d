# Judges each merge request against its base, built in the same job. Add it to .gitlab-ci.yml.
performance:
  # Any image with hwcount, git and your compiler.
  image: $BUILD_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # A pipeline of merged results or a merge train builds a merge, whose first parent is the base.
    - |
      base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
      if [ "${CI_MERGE_REQUEST_EVENT_TYPE:-detached}" != detached ]; then
        base=$(git cat-file commit HEAD | sed -n '2s/^parent //p')
      fi
      work=$(mktemp -d)
      mkdir "$work/base" "$work/head"
      git fetch --depth 1 origin "$base"
      git archive "$base" | tar -xC "$work/base"
      git archive HEAD | tar -xC "$work/head"
      make -C "$work/base"
      make -C "$work/head"
    # A benchmark that the base cannot run yet gets no entry, and so is new.
    - |
      cp bench.suite "$work/base/"
      hwcount check --suite "$work/base/bench.suite" --baseline "$work/base.json" --update \
        --jobs "$(nproc)" || test -s "$work/base.json"
    - |
      hwcount check --suite "$work/head/bench.suite" --baseline "$work/base.json" \
        --jobs "$(nproc)" --export-markdown performance.md
  artifacts:
    when: always
    expose_as: performance
    paths: [performance.md]
