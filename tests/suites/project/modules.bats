#!/usr/bin/env bats
# A module is a header and the C file of the same name.
load ../helpers

# Prints "MODULE INCLUDED-MODULE" for each include of one of our headers.
includes() {
    (cd "$tests/../src" && grep -rE --include='*.[chS]' '^#\s*include "' .) |
        sed -E 's/^\.\/(.*)\.[chS]:[^"]*"([^"]*)\.[a-z]+".*/\1 \2/'
}

@test "no modules include each other in a circle" {
    includes >pairs
    grep -q '^cli/.* base/' pairs
    tsort pairs >/dev/null
}
