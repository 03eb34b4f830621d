"""generator.py SEED: prints a random arm64 program, in assembly. random_frame.S has the rest.

Programs with odd seeds have exclusive pairs, whose counts an interrupt can change.
"""

import random
import re
import sys

FUNCTIONS = 6
STATEMENTS_RUN = 20000000  # at the very most, and enough to make many traces hot
# The engine keeps x16 to x18 for itself, so they come up most.
REGISTERS = [*range(31), *[16, 17, 18] * 5]
CONDITIONS = "eq ne cs cc mi pl vs vc hi ls ge lt gt le".split()

# In a template, <a|b> is a choice. X and W are any registers, and V is a vector's number. A to E
# are five different general registers, and COND is a condition.
POINT = "adrp xA, data; add xA, xA, :lo12:data; "
SIMPLE = [
    "<add|sub|adds|subs|and|ands|orr|eor|bic|adc|sbcs|mul|udiv|lsl|ror> <X, X, X|W, W, W>",
    "<add|eor|subs> X, X, X, lsl 7", "add X, X, W, <uxtb|sxtw 2>", "<add|subs> X, X, <1|77|4096>",
    "<madd|msub> X, X, X, X", "umaddl X, W, W, X", "mov <X, X|W, W|X, 99|X, -5>", "nop",
    "movk X, 0x1234, lsl <0|48>", "<bfi|ubfx|sbfiz> X, X, 9, 20", "extr X, X, X, 13",
    "<cmp|tst> <X, X|W, 3>", "<csel|csinc> X, X, X, COND", "ccmp X, <X|5>, 4, COND",
    "<rbit|rev|clz> X, X", "crc32x W, W, X", "mrs X, nzcv", "msr nzcv, X", "add X, sp, 32",
    "<adr|adrp> X, function0", "adrp X, data", "msr tpidr_el0, X; mrs X, tpidr_el0",
    "ldr <X|W|qV|dV|sV>, 1f; b 2f; 1: .quad 0x123456789abcdef, 7; 2:", "dmb ish", "isb", "yield",
    "fmov <dV, X|X, dV|vV.d[1], X>", "<scvtf dV, X|fcvtzs X, dV|dup vV.4s, W|umov W, vV.h[3]>",
    "<fadd|fmul|fmla> vV.2d, vV.2d, vV.2d", "<add|eor> vV.16b, vV.16b, vV.16b", "fcmp dV, dV",
    "stp X, X, [sp, -16]!; ldp xA, xB, [sp], 16", "str X, [sp, -16]!; ldr X, [sp], 16",
    POINT + "<ldr X|ldrsb X|ldrh W|str X|strb W|ldr qV|str qV|prfm pldl1keep>, [xA, <0|16|64>]",
    POINT + "<ldr xB|str xB|ldr dV>, <[xA, 24]!|[xA], 8>", POINT + "ldur X, [xA, 3]",
    POINT + "<ldp|stp> xB, xC, <[xA, 32]|[xA, 48]!|[xA], 16>",
    POINT + "and xB, X, 31; <ldr X|str X|ldr dV>, [xA, <xB|wB, uxtw 3>]",
    POINT + "<ld1|st1> {v3.2d, v4.2d}, [xA]<|, 32|, xB>", POINT + "<ldar|stlr> X, [xA]",
    POINT + "<ldadd|swpal|cas|ldeor> X, X, [xA]",
    "adrp x0, data; add x0, x0, :lo12:data; casp x16, x17, x18, x19, [x0]",
]
EXCLUSIVE = [
    POINT + "1: ldaxr xB, [xA]; add xB, xB, xD; tbz xB, 0, 2f; nop; 2: stlxr wC, xB, [xA];"
    "cbnz wC, 1b",
    POINT + "1: ldxp xB, xC, [xA]; eor xB, xB, xE; stxp wD, xC, xB, [xA]; cbnz wD, 1b",
    POINT + "1: ldxrb wB, [xA]; stxrb wC, wD, [xA]; cbnz wC, 1b",
]
KERNEL_ENTRIES = [
    "mov x8, 124; svc 0",  # sched_yield
    "mov xA, 64; <ldr X, [xA]|str xB, [xA, 8]!|ldp xB, xC, [xA], 16|ldadd X, X, [xA]>",
]


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.labels = 0
        self.simple = SIMPLE + (EXCLUSIVE * 2 if seed % 2 else [])

    def fill(self, template):
        choose, distinct = self.chance.choice, []
        while len(distinct) < 5:
            distinct = list(dict.fromkeys([*distinct, choose(REGISTERS)]))
        text = re.sub(r"<(.*?)>", lambda found: choose(found[1].split("|")), template)
        text = text.replace("COND", choose(CONDITIONS))
        text = re.sub(r"\b[XW]\b", lambda found: f"{found[0].lower()}{choose(REGISTERS)}", text)
        text = re.sub(r"(?<=\b[xw])[A-E]\b", lambda found: str(distinct[ord(found[0]) - 65]), text)
        return re.sub("V", lambda _: str(self.chance.randrange(8)), text)

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def statement(self, function, depth):
        dice, label = self.chance.random(), self.label()
        if dice < 0.16 and depth < 3:
            test = self.fill("<b.COND|cbz X,|cbnz W,|tbz X, 0,|tbnz W, 3,|tbz X, 63,>")
            return [f"{test} {label}", *self.block(function, depth + 1), f"{label}:"]
        if dice < 0.19 and depth < 2:
            return [self.fill(f"mov xA, <2|5>; str xA, [sp, -16]!; {label}:"),
                    *self.block(function, depth + 2),
                    self.fill(f"ldr xA, [sp]; sub xA, xA, 1; str xA, [sp]; cbnz xA, {label};"
                              "add sp, sp, 16")]
        if dice < 0.25 and function + 1 < FUNCTIONS:
            callee = f"function{self.chance.randrange(function + 1, FUNCTIONS)}"
            return [self.fill(f"<bl {callee}|adr xA, {callee}; blr xA>")]
        if dice < 0.28:
            return [self.fill(f"<b {label}|adr xA, {label}; br xA|adr xA, {label}; ret xA>"),
                    "udf 0", f"{label}:"]
        if dice < 0.29:
            # Only one round in 64 does this, or most of a timer's ticks would land in the kernel.
            return [self.fill(f"ldr xA, rounds; and xA, xA, 63; cbnz xA, {label}"),
                    self.fill(self.chance.choice(KERNEL_ENTRIES)), f"{label}:"]
        return [self.fill(self.chance.choice(self.simple))]

    def block(self, function, depth):
        count = self.chance.randrange(1, 7 if depth else 24)
        return [line for _ in range(count) for line in self.statement(function, depth)]

    def program(self):
        """Callees come first, so that the length of a round can be estimated."""
        lines, lengths = [], {}
        for function in reversed(range(FUNCTIONS)):
            body = self.block(function, 0) + [f"bl function{function + 1}"] * (function < 2)
            lines += [f"function{function}: str x30, [sp, -16]!", *body, "ldr x30, [sp], 16; ret"]
            text = ";".join(body)
            calls = re.findall(r"(?:bl |, )function(\d)(?:; blr|;|$)", text)
            lengths[function] = 2 * text.count(";") + sum(lengths.get(int(c), 0) for c in calls)
        rounds = STATEMENTS_RUN // lengths[0]
        return [f"#define ROUNDS {rounds}", '#include "random_frame.S"', *lines]


if __name__ == "__main__":
    print(*Generator(int(sys.argv[1])).program(), sep="\n")
