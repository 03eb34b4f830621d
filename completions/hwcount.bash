# shellcheck shell=bash
# Completion of hwcount for bash. The program itself supplies its options, events and masks.

_hwcount() {
    local cur prev words cword subcommand='' lead='' offers i
    _init_completion -n := || return
    local subcommands='stat list explain doctor compare check record report'
    [[ $cword -lt 2 || " $subcommands " != *" ${words[1]} "* ]] || subcommand=${words[1]}

    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        _command_offset $((i + 1))
        return
    done
    if [[ $cur == --event=* ]]; then
        lead=--event= prev=-e
    fi
    if [[ $prev == -e || $prev == --event || ($subcommand == explain && $cur != -*) ]]; then
        mapfile -t offers < <("${words[0]}" list --complete="${cur#"$lead"}" 2>/dev/null)
        # Readline replaces only what follows the last : or =.
        local kept=${cur%"${cur##*["${COMP_WORDBREAKS//[^:=]/} "]}"}
        offers=("${offers[@]/#/$lead}")
        COMPREPLY=("${offers[@]#"$kept"}")
        compopt -o nospace 2>/dev/null
    elif [[ $prev == -M || $prev == --metrics ]]; then
        mapfile -t COMPREPLY < <(compgen -W 'ipc branch cache tlb flops os topdown topdown2 cost topdown3 topdown4 topdown5 topdown6' -- "$cur")
    elif [[ $cur == -* ]]; then
        local options
        options=$("${words[0]}" ${subcommand:+"$subcommand"} --help | grep -oE -- '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*')
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$cur")
    elif ((cword == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "$subcommands" -c -- "$cur")
    else
        _filedir
    fi
}

complete -F _hwcount hwcount
