"""decoding.py DECODER LIBRARY COUNT: holds the decoder against objdump, over the library's
instructions and so many random words. Prints each kind of disagreement, and then how many agreed.
"""

import random
import re
import struct
import subprocess
import sys
from pathlib import Path

NO_REGISTER = 32
SIZES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
FLOWS = [("conditional", r"bc?\.(?!al|nv)..|[ct]bn?z"), ("jump", r"b|bc?\.(al|nv)"), ("call", "bl"),
         ("indirect-jump", "br(a[ab]z?)?"), ("indirect-call", "blr(a[ab]z?)?"),
         ("return", "ret(a[ab])?"), ("syscall", "svc"), ("relative", "adrp?"),
         ("exclusive", "(lda?|stl?)x[rp][bh]?|clrex")]
# SVE and SME, MTE, copies of memory, accesses of 64 bytes, transactions, and unnamed registers.
MAY_BE_REFUSED = re.compile(
    r"(ld|st)(z?2?g[mp]?|64bv?0?)\b|cpy|set[gpme]|t(start|test|commit|cancel)|sms|msr svcr|zero|"
    r".*\b(z\d|za|p\d)|(cnt|(sq|uq)?(inc|dec))[bhwd]\b|(rd|add)s?[vp]l|cterm|setffr|prf[bhwd]|"
    r"m[rs][rs] .*s0_")
READS_ONLY = re.compile(r"cc?m[pn]p?|tst|[ct]bn?z|bl?r.*|ret.*|msr|sys|dc|ic|at|tlbi|[cd][fvp]p|"
                        r"wf[ei]t|rmif|setf.*|prfu?m|st.*")
ATOMIC = re.compile("(ld|st)(add|clr|eor|set|[su]m(ax|in)).*|swp.*|cas.*")
IMPLIED = [(r"(pac|aut)i[ab](sp|z)|xpaclri", {30}, {30}), (r"bl(r.*)?", {30}, {30}),
           (r"(pac|aut)i[ab]1716", {16, 17}, {16, 17}), (r"reta[ab]", {30}, set())]
ARITHMETIC = re.compile(r"f(add|sub|abd|n?mul|mulx|div|sqrt|recpe|rsqrte|(max|min)(nm)?|cadd)[pv]?")
FUSED = re.compile(r"fn?m(add|sub)|fml[as]|fcmla|frecps|frsqrts")


def registers(text):
    return [31 if name == "zr" else int(name) for name in re.findall(r"\b[wx](\d+|zr)\b", text)]


def written(name, operands):
    data = registers(operands.split("[")[0] if name[:2] in ("ld", "st", "ca", "sw") else operands)
    if name.startswith("casp") or re.fullmatch(r"ld(n|a?x)?p(sw)?", name):
        return data[:2]
    if re.fullmatch("stl?x[rp].?", name):
        return data[:1]
    if ATOMIC.fullmatch(name) and not name.startswith("cas"):
        return data[1:]
    return [] if READS_ONLY.fullmatch(name) or operands[:1] not in "wx" or "sp," in operands[:4] \
        else data[:1]


def size_of(name, data):
    if found := re.match(r"\{v(\d+)\.(\d*)(\w)(?:-v(\d+))?", data):
        first, lanes, lane, last = found.groups()
        count = int(last) - int(first) + 1 if last else data.count("v")
        return count * SIZES[lane] * (1 if name.endswith("r") else int(lanes or 1))
    if found := re.search(r"(?<!su)[bh]$|sw$", name):
        size = SIZES[found[0][-1]] if not name.startswith("ldra") else 8
    else:
        size = SIZES[data[0]]
    return size * (2 if re.fullmatch(r"casp.*|(ld|st)(n|[al]?x)?p(sw)?", name) else 1)


def access(name, operands):
    """Returns whether it loads and stores, and its size, base, index, shift and offset."""
    if name == "dc" and operands.startswith("zva"):
        return [0, 1, 64, registers(operands)[0], NO_REGISTER, 0, 0]
    if not re.match("ld|st|cas|swp", name):
        return [0, 0]
    is_atomic = bool(ATOMIC.fullmatch(name))
    data = operands.split(", ", 1)[1] if re.fullmatch("stl?x[rp].?", name) else operands
    kind = [int(is_atomic or name[0] == "l"), int(is_atomic or name[0] == "s"), size_of(name, data)]
    found = re.search(r"\[(sp|x\d+)(?:, #(-?\d+)|, ([wx]\w+)(?:, \w+(?: #(\d))?)?)?\]", operands)
    if not found:
        return [*kind, NO_REGISTER, NO_REGISTER, 0, 0]
    return [*kind, 31 if found[1] == "sp" else int(found[1][1:]),
            registers(found[3])[0] if found[3] else NO_REGISTER, int(found[4] or 0),
            int(found[2] or 0)]


def operations(name, operands):
    is_half = re.search(r"\bh\d|\dh", operands)
    if is_half or not (ARITHMETIC.fullmatch(name) or FUSED.fullmatch(name)):
        return 0
    shape = re.match(r"v\d+\.(\d)", operands.split(", ")[name.endswith("v") and name != "fdiv"])
    return int(shape[1] if shape else 1) * (2 if FUSED.fullmatch(name) else 1)


def expected(name, operands):
    treatment = next((flow for flow, names in FLOWS if re.fullmatch(names, name)), "copied")
    if re.match("ldr|prfm", name) and "[" not in operands:
        treatment = "relative"
    has_target = treatment in ("conditional", "jump", "call", "relative")
    named, changed = set(registers(operands)), set(written(name, operands))
    if found := re.search(r"\[x(\d+)(.*\]!|\], )", operands):
        changed.add(int(found[1]))
    for names, uses, changes in IMPLIED:
        if re.fullmatch(names, name):
            named, changed = named | uses, changed | changes
    if (name, operands) == ("ret", ""):
        named.add(30)
    return [treatment, int(operands.split()[-1], 16) if has_target else 0,
            *(sum(1 << each for each in group - {31}) for group in (named, changed)),
            *access(name, operands)], operations(name, operands)


def disagreement(name, operands, decoded):
    treatment, *numbers = decoded.split()
    got = [treatment, *map(int, numbers)]
    # The copy of a word that stands for nothing raises SIGILL. A literal's load is replaced by one.
    if name == ".inst":
        return None if treatment in ("copied", "refused", "relative") else (got, "no instruction")
    if treatment == "refused":
        return None if MAY_BE_REFUSED.match(f"{name} {operands}") else (got, "an instruction")
    wanted, flops = expected(name, operands)
    # Such a word as a sys names a register, whether or not it is known to use it.
    if re.fullmatch("sys|ic|tlbi|hint|msr", name) and wanted[2] == 0:
        wanted[2:4] = got[2:4]
    return None if got[:len(wanted)] == wanted and got[-1] == flops else (got, [*wanted, flops])


def random_words(count):
    """Fields of all zeros or all ones lead to the rarer instructions."""
    chance = random.Random(1)
    for _ in range(count):
        word = chance.getrandbits(32)
        for lowest, size in ((0, 5), (5, 5), (10, 5), (16, 5), (21, 3)):
            mask, dice = (1 << size) - 1 << lowest, chance.randrange(8)
            word = word | mask if dice == 0 else word & ~mask if dice == 1 else word
        yield word if chance.randrange(16) else word & 0x03ffffff | 0xd4000000


def main(decoder, library, count):
    subprocess.run(["aarch64-linux-gnu-objcopy", "-Obinary", "-j.text", library, "words"],
                   check=True)
    words = {word for word, in struct.iter_unpack("<I", Path("words").read_bytes())}
    words = sorted(words.union(random_words(int(count))))
    Path("words").write_bytes(struct.pack(f"<{len(words)}I", *words))
    listing = subprocess.check_output(
        ["aarch64-linux-gnu-objdump", "-Dz", "-bbinary", "-maarch64", "words"], text=True)
    lines = re.findall(r"^ *\w+:\t(\w+) \t(\S+)\t?(.*?)\s*(?://.*|;.*)?$", listing, re.M)
    decoded = subprocess.check_output(decoder, input=Path("words").read_bytes()).decode()
    wrong = {}
    for (word, name, operands), ours in zip(lines, decoded.splitlines(), strict=True):
        if found := disagreement(name, operands, ours):
            wrong[name] = f"{word} {name} {operands}: decoded as {found[0]}, but is {found[1]}"
    print(*wrong.values(), f"{len(words)} words", sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
