# Completion of hwcount for fish. The program itself supplies its options, events and masks.

set -g __hwcount_subcommands stat list explain doctor compare check record report

function __hwcount_events
    hwcount list --complete=(commandline -ct | string replace -r -- '^--event=' '') 2>/dev/null
end

function __hwcount_options
    set -l subcommand (commandline -opc)[2]
    contains -- "$subcommand" $__hwcount_subcommands; or set subcommand
    hwcount $subcommand --help | string replace -rf -- '^ +(?:-., )?(--[a-z-]+)\S*\s*' '$1\t'
end

function __hwcount_is_own
    not contains -- -- (commandline -opc)
end

complete -c hwcount -n 'test (count (commandline -opc)) = 1' -a "$__hwcount_subcommands"
complete -c hwcount -n '__hwcount_is_own; and string match -q -- "-*" (commandline -ct)' -a '(__hwcount_options)'
complete -c hwcount -n __hwcount_is_own -s e -l event -x -a '(__hwcount_events)'
complete -c hwcount -n __hwcount_is_own -s M -l metrics -x -a 'ipc branch cache tlb flops os topdown topdown2 cost topdown3 topdown4 topdown5 topdown6'
complete -c hwcount -n '__fish_seen_subcommand_from explain' -f -a '(__hwcount_events)'
complete -c hwcount -n 'not __hwcount_is_own' -x -a '(complete -C (commandline -cp | string replace -r -- "^.*? -- " ""))'
