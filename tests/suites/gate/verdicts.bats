#!/usr/bin/env bats
# bats file_tags=sanitized
# Runs that are broken must not pass, and those that are sound must not fail.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    check=(check --baseline base.json)
    suite=(check --suite suite --baseline base.json)
}

@test "--ignore-failure covers the baseline's status, and no crash or other status" {
    echo 'exit 1' >job
    json "${check[@]}" --update --simulate --ignore-failure sh job
    json "${check[@]}" sh job
    echo 'exit 0' >job
    json "${check[@]}" sh job
    echo 'exit 2' >job
    refused "failed with status 2" "${check[@]}" sh job
    json "${check[@]}" --update sh job
    json "${check[@]}" sh job
    local crash
    for crash in 'kill -SEGV $$' 'sh -c "kill -ABRT \$\$"; exit'; do
        echo "$crash" >job
        refused "and no crash" "${check[@]}" sh job
        refused "and no crash" "${check[@]}" --update sh job
    done
    refused "unlike the first command" compare -r 2 -i -e faults --max-increase 900% false "sh job"
    hwcount compare -r 2 -i -e faults --max-increase 900% false false
}

@test "a suite of which nothing could be compared has not passed" {
    echo 'parser true' >suite
    json "${suite[@]}" --update
    echo 'network true' >suite
    json_exits 125 "${suite[@]}"
    hwcount report "$document" | grep -q 'no benchmark is both'
}

@test "a word that a shell would have changed is refused, with both remedies" {
    local words
    # shellcheck disable=SC2088 # The tilde is meant to stay.
    for words in '<data' '>/dev/null' '2>&1' 'x|wc' 'x; true' 'x&' '$N' '"$N"' '${N}' '$(date)' '`date`' '"`date`"' '*.json' \
        'a?' '[ab]' '{a,b}' '{1..3}' '~/data' 'A=~/data' $'\t<\tdata' '(x)' "x \\" "\$'\\n'"; do
        echo "a -- true $words" >suite
        refused "in single quotes if that is meant; otherwise run the command with sh -c" "${suite[@]}" --update
        refused "give --shell" compare "true $words"
    done
    for words in 'A=1 true' '--input ~/data true' '--env A=$B true'; do
        echo "a $words" >suite
        refused "no shell runs this line" "${suite[@]}" --update
    done
    cat >suite <<'LINE'
a -e {faults,minor-faults} -e {page-faults}:u -- true '<a' \$N "a|b" "*" a$ {} '{print}' '${HOME}' a~ [ a=b x{3} a#b
LINE
    json "${suite[@]}" --update
    hwcount compare -r 1 -N 'true *'
}

@test "a {NAME} without a value is refused, and so is a value without a {NAME}" {
    echo 'a -- true {SIZE}' >suite
    refused "suite:1: {SIZE} has no value" "${suite[@]}" --update --define size=1
    echo "a -- sh -c 'true {SIZE}'" >suite
    refused "no line of the suite has {size}" "${suite[@]}" --update --define size=1
    json "${suite[@]}" --update --define SIZE=1
    refused "{SIZE} has no value, and had one for the baseline" "${suite[@]}"
    refused "{SIZE} has no value" "${suite[@]}" --update
    json "${suite[@]}" --define ' SIZE =2'
}

@test "a first run that fills a cache is left out, of a baseline and of a check" {
    assemble small <<<'START mov $1000,%ecx; 1: loop 1b; EXIT'
    assemble large <<<'START mov $3000000,%ecx; 1: loop 1b; EXIT'
    echo 'if [ -e cache ]; then ./small; else ./large; : >cache; fi' >job
    json "${check[@]}" --update --simulate sh job
    holds '.result.events[0] | .max < 3000000 and .max - .min < 100'
    rm cache
    json "${check[@]}" sh job
    rm cache base.json
    json "${check[@]}" --update --simulate --warmup 0 sh job
    holds '.result.events[0].max > 3000000'

    rm cache base.json
    json "${check[@]}" --update -e "$(watch)" sh -c 'if [ -e cache ]; then known writes 10; else known writes 900; : >cache; fi'
    holds '.result.events[0].samples == [10, 10, 10, 10, 10]'
}

@test "a ratio is judged only if a limit names it" {
    assemble old <<<'START mov $1000,%ecx; 1: nop; nop; nop; loop 1b; EXIT'
    assemble new <<<'START mov $1000,%ecx; 1: loop 1b; EXIT'
    json "${check[@]}" --update --simulate -e instructions --metric 'share=branches / instructions' ./old
    json "${check[@]}" --max-increase 1% ./new
    holds '[.comparisons[].event] == ["instructions"] and (.result.notes | any(endswith("names them: share")))'
    json_exits 1 "${check[@]}" --max-increase share=1% ./new
    refused "as in --max-increase 'share=2%'" "${check[@]}" --update --metric 'share=branches / instructions' ./old
}

@test "times and context switches of a plain stat are judged only if a limit names them" {
    hwcount --json -o base.json -- known pages 5000
    jq '.events |= map(select(.source != "hardware"))' base.json >software.json
    json check --baseline software.json -- known pages 5000
    holds '[.comparisons[].event] == ["page-faults"]'
    json check --baseline software.json --max-increase task-clock=1000000% -- known pages 5000
    holds '[.comparisons[].event] == ["task-clock", "page-faults"]'
}

@test "work that moves to the background does not pass" {
    mkfifo gate
    json "${check[@]}" --update -e faults sh -c 'known pages 1000'
    # Each run's last process waits until the test ends.
    exec 7<>gate
    refused "left processes running" "${check[@]}" sh -c 'exec <gate >/dev/null 2>&1 3>&- 7>&-; exec 8<&0; cat <&8 &'
    exec 7>&-
}
