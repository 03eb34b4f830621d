#!/usr/bin/env bats
# The default gate on each framework's real package. `./dev frameworks` runs this, as the builds and
# the downloads take too long for CI. build/frameworks keeps them for the next time.
load ../../helpers
load ../judging

setup() {
    here=$BATS_TEST_DIRNAME
    mkdir -p "$HWCOUNT_BUILD/../frameworks"
    cd "$HWCOUNT_BUILD/../frameworks" || return
    rm -f base.json
}

use_npm() {
    cp "$here"/*.mjs .
    [[ -d node_modules ]] || npm install --prefix . --no-audit --no-fund tinybench vitest @codspeed/tinybench-plugin
}

@test "Google Benchmark" {
    g++ -O2 "$here/../google.cc" -o google -lbenchmark -pthread
    strip google -o stripped
    judges_each google-benchmark 7 BM_parse parse ./google
    json --benchmarks ./stripped
    holds '.benchmarks | length == 7'
}

@test "Callgrind's requests" {
    gcc -O2 "$here/../requests.c" -o requests
    judges_each callgrind 3 parse parse ./requests
}

@test "Go" {
    cp "$here"/../go/* .
    judges_each go 4 BenchmarkParse example.parse go test -bench .
}

@test "criterion" {
    cp -ru "$here/rust" .
    cd rust
    rm -f base.json
    mkdir -p .cargo
    printf '%s\n' '[source.crates-io]' 'replace-with = "debian"' '[source.debian]' \
        'directory = "/usr/share/cargo/registry"' >.cargo/config.toml
    PATH=$HWCOUNT_BUILD/src:/usr/bin:/bin
    judges_each criterion 4 parse example::parse cargo bench --offline

    local program
    program=$(find target/release/deps -name 'work-*' -executable)
    json --benchmarks -e instructions "$program"
    holds '[.benchmarks[].events[0].value / 200 | floor] == [1000, 300, 200, 400]'
    strip "$program" -o stripped
    refused "do not strip the program" --benchmarks ./stripped
}

@test "pytest-benchmark" {
    cp "$here/../test_work.py" .
    judges_each pytest-benchmark 4 test_work.py::test_parse py::parse:test_work.py pytest-3 test_work.py
}

@test "pytest-codspeed" {
    cp "$here/../test_work.py" .
    [[ -d python ]] || micromamba create -qy -p "$PWD/python" -c conda-forge pytest pytest-codspeed
    WORK=100000 SET_UP=10000 json --benchmarks -e instructions -- python/bin/pytest --codspeed test_work.py
    holds '[.benchmarks[].events[0].value] | (.[3] - .[1]) / (.[2] - .[1]) | . > 0.49 and . < 0.51'
}

@test "tinybench" {
    use_npm
    judges_each tinybench 4 parse js::parse:work.mjs node tiny.mjs
}

@test "vitest" {
    use_npm
    judges_each vitest 3 work.bench.mjs::parse js::parse:work.mjs node_modules/.bin/vitest bench
}

@test "CodSpeed's plug-in for tinybench" {
    use_npm
    WORK=100000 SET_UP=10000 json --benchmarks -e instructions -- node codspeed.mjs
    holds '[.benchmarks[].events[0].value] | .[0] / .[1] | . > 4.5 and . < 5.1'
}

@test "Catch2 is refused, with the remedy" {
    [[ -e catch ]] || g++ "$here/catch.cc" -o catch
    refused "--per-call" check --baseline base.json --update ./catch
}
