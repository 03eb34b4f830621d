# steps.awk DISASSEMBLY TRACE: counts what a single-stepped program ran, by objdump's mnemonics.
NR == FNR {
    if (split($0, column, "\t") < 2) next
    address = column[1]
    gsub(/[ :]/, "", address)
    text[address] = column[2]
    sub(/^(bnd|notrack|ds|repz) +/, "", text[address])
    is_rep[address] = column[2] ~ /^rep/ && text[address] !~ /^ret/
    following[above] = address
    above = address
    next
}
{
    if (text[last] ~ /^(j|loop)/ && text[last] !~ /^jmp/) count[$1 == following[last] ? "not-taken" : "taken"]++
    if ($1 != last || !is_rep[$1]) count["instructions"]++
    if (text[$1] ~ /^(j|loop|call|ret)/) count["branches"]++
    if (text[$1] ~ /^jmp/) count["jumps"]++
    if (text[$1] ~ /^call/) count["calls"]++
    if (text[$1] ~ /^ret/) count["returns"]++
    if (text[$1] ~ /^(jmp|call) +\*/) count["indirect"]++
    last = $1
}
END { for (name in count) print "sim-" name, count[name] }
