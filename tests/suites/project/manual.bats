#!/usr/bin/env bats
# The manual against --help, the schema and the library's header.
load ../helpers

man=$tests/../man

subcommands() {
    hwcount --help | sed -n '/^Subcommands/,$s/^  \([a-z]*\) .*/\1/p'
}

# options_of SUBCOMMAND: those of its --help, but for the ones that every GNU program has.
options_of() {
    hwcount "$1" --help | grep -oP '^(  -\w,?|     )( --[\w-]+)?' | grep -oP -- '-[\w-]+' |
        grep -vxE -- '-V|--version|--usage' | sort -u
}

# entries_in PAGE...: the options that have an entry. That is a line which starts with an option, and
# indented text after it that does more than point to another page.
entries_in() {
    awk 'heading && /^\t/ && !/^\tSee \*/ { print heading } { heading = /^\*-/ ? $0 : "" }' "$@" |
        grep -oP -- '\*\K--?[a-zA-Z][\w-]*' | sort -u
}

# pages_of SUBCOMMAND: the pages with it in their synopsis, and those that they refer to.
pages_of() {
    grep -l "^\*hwcount $1\*" "$man"/hwcount-*.1.scd | xargs -r grep -ohP '\*?\Khwcount-\w+\*?\(1\)' |
        sed "s|\*\?(1)|.1.scd|; s|^|$man/|"
}

@test "each option of a subcommand has an entry in its page, in one that it refers to, or in a shared one" {
    local command pages
    for command in $(subcommands); do
        mapfile -t pages < <(pages_of "$command")
        options_of "$command" >options
        grep -qx -- --output options
        comm -23 options <(entries_in "$man"/hwcount.1.scd "$man"/*.7.scd "${pages[@]}") | sed "s/^/$command /"
    done >missing
    [[ $command ]]
    assert_equal "$(cat missing)" ""
}

@test "each entry is for an option that there is" {
    local command
    for command in $(subcommands); do options_of "$command"; done | sort -u >options
    entries_in "$man"/*.[17].scd >entries
    grep -qx -- --output entries
    assert_equal "$(comm -13 options entries)" ""
}

@test "every page has examples" {
    local page
    for page in "$man"/*.scd; do
        sed -n '/^# EXAMPLES$/,/^# SEE ALSO$/p' "$page" | grep -q '^```$' || echo "${page##*/}"
    done >lacking
    assert_equal "$(cat lacking)" ""
}

@test "the manual names every field of the schema and every call of the library" {
    local word
    gojq -r '[.. | .properties? // empty | keys[]] | unique[]' "$tests/../schema/hwcount.schema.json" >fields
    grep -oP '^HWCOUNT_API \w+ \K\w+' "$tests/../include/hwcount.h" >calls
    grep -qx value fields
    grep -ohP '(?<=\*)\w+(?=\*)' "$man"/*.[17].scd >named
    assert_equal "$(grep -vxFf named fields)" ""
    while read -r word; do
        grep -qF -- "*$word*()" "$man/hwcount.3.scd" || fail "the call $word"
    done <calls
}
