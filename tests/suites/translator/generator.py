"""Writes the functions of a random program, in assembly. random_frame.S has the rest."""

import random
import re
from pathlib import Path

QUADS = "rax rcx rdx rbx rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()
LONGS = "eax ecx edx ebx ebp esi edi r8d r9d r10d r11d r12d r13d r14d r15d".split()
WORDS = "ax cx dx bx bp si di r8w r9w r10w r11w r12w r13w r14w r15w".split()
BYTES = "al cl dl bl bpl sil dil r8b r9b r10b r11b r12b r13b r14b r15b".split()
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g e ne e ne".split()
FUNCTIONS = 6

# In a template, {a|b} is a choice, and Generator.fill() explains the capital letters. Each list is
# for the CPUs that have the flag.
SIMPLE = {
    "sse2": [
        "{add|sub|and|or|xor|adc|sbb|cmp|test} {Q,Q|L,L|W,W|B,B|I,Q|I,L|M,Q|L,M|%ah,%bl}",
        "{cmp|test|sub|xor} {Q,Q|L,L|B,B|I,L}", "{add|cmp|or|test}{b|w|l|q} I,M",
        "{inc|dec|neg|not} {Q|L|B}", "{inc|neg|not}{b|q} M", "lock {xadd|cmpxchg|add} {Q|L},M",
        "{shl|shr|sar|rol|ror|rcl|rcr} {$1|$7|%cl},{Q|L}", "{shld|shrd} $5,Q,Q",
        "mov {Q,Q|L,L|W,W|B,B|I,L|I,Q|M,Q|M,L|Q,M|B,M|%ch,%dl}", "mov{b|l|q} I,M",
        "movabs $0x1234567890abcdef,Q", "mov{z|s}bl {B|M},L", "mov{z|s}bl %{a|b|c|d}h,%e{a|b|c|d}x",
        "movslq {L|M},Q", "lea {I0(Q)|(Q,Q,4)|I0(,Q,8)|data(%rip)},{Q|L|W}", "xchg {Q,Q|L,M}",
        "cmovC {Q|M},Q", "setC {B|M}", "imul {Q,Q|M,L|I,M,Q}", "mul{q M| Q}", "bswap {Q|L}",
        "{bt|bts|btc} {$9|Q},Q", "cmpxchg {Q,Q|L,L}", "cmpxchg16b M", "{cqto|cltq|cmc|stc|clc}",
        "{lahf|sahf|nop|nopw 0(%rax,%rax)|pause|prefetcht0 M|endbr64}", "{push Q|pushq M}; pop Q",
        "push Q; popq M", "pushfq; pop Q", "pushfq; {add|xor} Q,Q; popfq",
        "{movups|movaps|paddq|pxor|mulps|addsd|ucomisd} {X|M},X", "movups X,M", "movq {Q,X|X,Q}",
        "pshufd $27,M,X", "cvtsi2sd Q,X", "fildl M; fsqrt; fstpl M",
        "lea data(%rip),%r{bx|si}; lea data(%rip),%rbx; xlat",
        "lea data(%rip),%rbp; movzbl B,%r9d; {add Q,|mov L,|incl }(%rbp,%r9,2)",
    ],
    "bmi2": ["{andn|pdep|pext|mulx} {Q|M},Q,Q", "{shlx|sarx|bzhi} Q,{Q|M},Q", "rorx $3,M,Q",
             "{popcnt|lzcnt|tzcnt|blsr|crc32} {Q|M},Q"],
    "avx2": ["{vpaddd|vpxor|vfmadd231pd} {Y|M},Y,Y", "vmovdqu Y,M", "vpmovmskb Y,L", "vptest Y,Y"],
    "avx512f": ["{vpaddd|vpxorq} {Z|M},Z,Z", "vmovdqu32 Z,M", "vpternlogd $150,M,Z,Z",
                "vpcmpeqd Z,Z,%k1; kortestw %k1,%k1"],
}
OTHERS = [
    "lea data+{0|3}(%rip),%rsi; lea data+{1|300}(%rip),%rdi; movzbl B,%ecx; "
    "{rep movsb|rep stosw|repe cmpsb|repne scasb|movsq|lodsb}",
    "lea data+400(%rip),%rsi; lea data+700(%rip),%rdi; mov $9,%ecx; std; rep movsl; cld",
    "call 1f; 1: pop Q", "lea 1f(%rip),%r8; push %r8; ret; 1:",
]
KERNEL_ENTRIES = [
    "mov $39,%eax; syscall; mov $0,%eax; mov $0,%r11d",
    "ud2", "int3", "hlt", ".byte 6", "mov hole(%rip),Q", "{add|mov|cmp} Q,hole(%rip)",
    "divq hole-8(%rip)", "{call|jmp} *hole(%rip)", "pushq hole(%rip)", "movaps data+1(%rip),X",
    "lea hole(%rip),%rdx; {jmp *%rdx|jmp *(%rdx)|call *(%rdx)|sub (%rdx),Q}", "jmp hole",
    "lea hole-{1|20}(%rip),%rdi; mov $50,%ecx; rep stosb",
]


class Generator:
    def __init__(self, seed: int, can_rewrite: bool) -> None:
        self.chance = random.Random(seed)
        self.can_rewrite = can_rewrite
        self.labels = 0
        # Without faults and system calls, most of a timer's ticks land in translated code.
        self.uses_kernel = self.chance.random() < 0.5
        flags = Path("/proc/cpuinfo").read_text(encoding="utf-8").split()
        self.simple = [each for flag, some in SIMPLE.items() if flag in flags for each in some]

    def label(self) -> str:
        self.labels += 1
        return f".L{self.labels}"

    def fill(self, template: str) -> str:
        pick = self.chance.choice
        number = self.chance.randrange(-128, 128)
        meanings = {
            "Q": lambda: "%" + pick(QUADS), "L": lambda: "%" + pick(LONGS),
            "W": lambda: "%" + pick(WORDS), "B": lambda: "%" + pick(BYTES),
            "X": lambda: f"%xmm{pick(range(16))}", "Y": lambda: f"%ymm{pick(range(16))}",
            "Z": lambda: f"%zmm{pick(range(32))}", "C": lambda: pick(CONDITIONS),
            "I": lambda: f"${number}", "I0": lambda: str(number),
            "M": lambda: pick(["data+{}(%rip)"] * 4 + ["%fs:{}"]).format(16 * pick(range(60)))}
        chosen = re.sub(r"\{(.*?)\}", lambda match: pick(match[1].split("|")), template)
        return re.sub(r"I0|[A-Z]", lambda match: meanings[match[0]](), chosen)

    def simple_run(self) -> str:
        templates = self.chance.choices(self.simple, [8, 8] + [1] * (len(self.simple) - 2),
                                        k=self.chance.choice([1, 1, 2, 3, 5, 12]))
        return "\n".join(map(self.fill, templates))

    def call(self, function: int) -> str:
        if function + 1 == FUNCTIONS:
            return self.simple_run()
        callee = self.chance.randrange(function + 1, FUNCTIONS)
        return self.fill(self.chance.choice([
            "call function#", "call function#", "call stub#", "call *{fixed|loose}_slot#(%rip)",
            "lea function#(%rip),%rax; call *%rax", "lea loose_slot#(%rip),%rcx; call *(%rcx)",
            "push Q; call popper#"]).replace("#", str(callee)))

    def loop(self, body: str) -> str:
        top, end, count = self.label(), self.label(), self.label()
        close = self.chance.choice([
            f"decq {count}(%rip); jnz {top}",
            f"mov {count}(%rip),%rcx; lea -1(%rcx),%rcx; mov %rcx,{count}(%rip); jrcxz {end}\n"
            f"jmp {top}"])
        return (f".data; .balign 8; {count}: .quad 0; .text\n"
                f"movq ${self.chance.randint(1, 4)},{count}(%rip)\n{top}: {body}\n{close}; {end}:")

    def switch(self, bodies: list[str]) -> str:
        table, end, cases = self.label(), self.label(), [self.label() for _ in bodies]
        return (self.fill("mov $0,%ecx; setC %cl") + f"; lea {table}(%rip),%rdx\n"
                f"jmp *(%rdx,%rcx,8); .section .rodata; {table}: .quad {','.join(cases)}; .text\n"
                + "".join(f"{case}: {body}; jmp {end}\n" for case, body in zip(cases, bodies))
                + f"{end}:")

    def statement(self, function: int, depth: int) -> str:
        def block() -> str:
            return self.block(function, depth + 1, self.chance.randint(1, 3))

        first, second = self.label(), self.label()
        jump = self.fill("jC")
        kinds = [
            (8, self.simple_run),
            (4, lambda: f"{jump} {first}; nop; {self.simple_run()}; {first}:"),
            (1, lambda: f"{jump} {first}; {self.fill('jC')} {first}; nop; {first}:"),
            (1, lambda: self.fill("{loop|loope|loopne|jrcxz|jecxz} 1f; not Q; 1:")),
            (1, lambda: self.fill("movzbl B,%ecx; and $7,%ecx; inc %ecx; 1: adc Q,%rax; loop 1b")),
            (1, lambda: self.fill(self.chance.choice(OTHERS))),
            (1, lambda: self.fill("mov Q,-128(%rsp); mov Q,-8(%rsp); jC 1f; nop; 1: "
                                  "add -128(%rsp),Q; xor -8(%rsp),Q")),
            (0.5 * self.uses_kernel,
             lambda: f"movl ${first}-_start,resume(%rip); {self.simple_run()}\n"
                     f"{self.fill(self.chance.choice(KERNEL_ENTRIES))}; {first}:"),
            (0.3 * self.can_rewrite, lambda: self.fill("mov B,1f-4(%rip); mov $0,L; 1:")),
            (1.5, lambda: self.call(function)),
            (2 * (depth < 2), lambda: f"{jump} {first}; {block()}; jmp {second}\n"
                                      f"{first}: {block()}; {second}:"),
            (depth < 2, lambda: self.loop(block())),
            (depth < 2, lambda: self.switch([block(), block()]))]
        return self.chance.choices([make for _, make in kinds], [share for share, _ in kinds])[0]()

    def block(self, function: int, depth: int, length: int) -> str:
        return "\n".join(self.statement(function, depth) for _ in range(length))

    def program(self) -> str:
        data = ",".join(str(self.chance.getrandbits(64)) for _ in range(128))
        return f".macro random_data; .quad {data}; .endm\n" + "".join(f"""
            .section .rodata; .balign 8; fixed_slot{i}: .quad function{i}
            .data; .balign 8; loose_slot{i}: .quad function{i}
            .text; stub{i}: jmp *{self.chance.choice(["fixed", "loose"])}_slot{i}(%rip)
            popper{i}: call function{i}; ret $8
            function{i}: {self.block(i, 0, 60 if i == 0 else 3 * (FUNCTIONS - i))}
            ret\n""" for i in range(FUNCTIONS))
