# shellcheck shell=bash
# judges_each FRAMEWORK COUNT BENCHMARK FUNCTION COMMAND...: the command has so many benchmarks. They
# pass unchanged, $ROUNDS times, and with slower set-up. With 5% more WORK, that one alone fails, and
# names that function.
judges_each() {
    local round
    export WORK=100000 SET_UP=10000
    json check --baseline base.json --update -- "${@:5}"
    holds --arg name "$1" --argjson count "$2" '.result | .framework == $name and (.benchmarks | length) == $count'
    for ((round = 0; round < ${ROUNDS-0}; round++)); do
        json check --baseline base.json -- "${@:5}"
    done
    SET_UP=40000 json check --baseline base.json -- "${@:5}"
    holds --argjson count "$2" '[.comparisons[] | select(.event == "sim-cycles") | .verdict] == [range($count) | "same"]'
    WORK=105000 json_exits 1 check --baseline base.json -- "${@:5}"
    holds --arg name "$3" '[.comparisons[] | select(.check == "regression") | .region] == [$name]'
    holds --arg name "$3" --arg function "$4" '.explanation[0] | startswith($name) and contains($function)'
}
