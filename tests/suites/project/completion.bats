#!/usr/bin/env bats
# Completion, by typing into each real shell.
load ../helpers

# typed SHELL 'TEXT': what the line holds after TEXT and a tab.
typed() {
    local folder=$tests/../completions
    if [[ $1 == fish ]]; then
        HOME=$PWD fish --no-config -c "source '$folder/hwcount.fish'; complete -C '$2'" | cut -f1 | sed "s|^|${2% *} |"
        return
    fi
    HOME=$PWD /usr/bin/python3 "$tests/suites/project/typist.py" "$1" "$folder" "$2"
}

@test "subcommands, options, events and masks are completed" {
    local shell
    for shell in bash zsh fish; do
        assert_equal "$(typed $shell 'hwcount expla')" 'hwcount explain'
        assert_equal "$(typed $shell 'hwcount check --basel')" 'hwcount check --baseline'
        assert_equal "$(typed $shell 'hwcount -e cs,p4-branch-r')" 'hwcount -e cs,p4-branch-retired'
        assert_equal "$(typed $shell 'hwcount -e p4-page-walk-type:dt')" 'hwcount -e p4-page-walk-type:dtmiss'
        assert_equal "$(typed $shell 'hwcount explain p4-page-walk-type,mask=+dtmiss,+it')" \
            'hwcount explain p4-page-walk-type,mask=+dtmiss,+itmiss'
    done
}

@test "the scripts know every subcommand and set" {
    local script subcommands sets
    subcommands=$(hwcount --help | sed -n '/^Subcommands/,$s/^  \([a-z]*\) .*/\1/p' | xargs)
    sets=$(hwcount list --json --family metric | jq -r '[.sets[].name] | join(" ")')
    [[ $subcommands == stat* && $sets == ipc* ]]
    for script in "$tests"/../completions/*; do
        grep -qF "$subcommands" "$script"
        grep -qF "$sets" "$script"
    done
}
