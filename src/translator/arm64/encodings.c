#include "translator/arm64/encodings.h"

/*
 * A row need not leave out the words in its range that stand for no instruction, since a copy of
 * one raises SIGILL as the original does. It must leave out any that a later CPU could use for a
 * branch, an access or other registers. Each group ends with a row that matches all.
 */

enum {
    NOTHING = CLASS_NOTHING,
    MOVE = CLASS_MOVE,
    INTEGER = CLASS_INTEGER,
    VECTOR = CLASS_VECTOR,
    FLOAT_ADD = CLASS_FLOAT_ADD,
    FLOAT_MULTIPLY = CLASS_FLOAT_MULTIPLY,
    READS = TRAIT_READS_FLAGS,
    SETS = TRAIT_WRITES_FLAGS,
    MAY_SET = TRAIT_MAY_WRITE_FLAGS,
    X30_BOTH = TRAIT_READS_X30 | TRAIT_WRITES_X30,
    FLOP = TRAIT_ARITHMETIC,
    FMA = TRAIT_ARITHMETIC | TRAIT_FMA,
    PLAIN = KIND_PLAIN,
};

/* clang-format off */
static const struct encoding immediates[] = {
    {0x1f800000, 0x11000000, "wr", INTEGER, MAY_SET, PLAIN},             /* add, sub */
    {0x1f000000, 0x10000000, "w", MOVE, 0, KIND_ADDRESS, FORMAT_ADDRESS},
    {0x7f800000, 0x72800000, "u", INTEGER, 0, PLAIN},                    /* movk */
    {0x1f800000, 0x12800000, "w", MOVE, 0, PLAIN},                       /* movz, movn */
    {0x7f800000, 0x72000000, "wr", INTEGER, SETS, PLAIN},                /* ands */
    {0x1f800000, 0x12000000, "wr", INTEGER, 0, PLAIN},                   /* and, orr, eor */
    {0x7f800000, 0x33000000, "ur", CLASS_ADDRESS, 0, PLAIN},             /* bfm */
    {0x1f800000, 0x13000000, "wr", INTEGER, 0, PLAIN},                   /* sbfm, ubfm */
    {0x7f800000, 0x13800000, "wrr", INTEGER, 0, PLAIN},                  /* extr */
    {0x1f800000, 0x11800000, "wr", INTEGER, 0, PLAIN},                   /* addg, smax */
    {0},
};

static const struct encoding registers[] = {
    {0x7fe0ffe0, 0x2a0003e0, "w-r", MOVE, 0, PLAIN},                     /* mov */
    {0x1fe0e000, 0x0b000000, "wrr", INTEGER, MAY_SET, PLAIN},            /* add, with a small shift */
    {0x1f000000, 0x0b000000, "wrr", CLASS_ADDRESS, MAY_SET, PLAIN},      /* the same with any other */
    {0x7f000000, 0x6a000000, "wrr", INTEGER, SETS, PLAIN},               /* ands, bics */
    {0x1f000000, 0x0a000000, "wrr", INTEGER, 0, PLAIN},                  /* and, orr, eor */
    {0x3fe00800, 0x1a800000, "wrr", INTEGER, READS, PLAIN},              /* csel */
    {0xff600000, 0x9b400000, "wrr", CLASS_MULTIPLY, 0, PLAIN},           /* smulh, umulh */
    {0x7f000000, 0x1b000000, "wrrr", CLASS_MULTIPLY, 0, PLAIN},          /* madd */
    {0x3fe00c10, 0x3a400000, "-rr", INTEGER, READS | SETS, PLAIN},       /* ccmp */
    {0x3fe00c10, 0x3a400800, "-r", INTEGER, READS | SETS, PLAIN},        /* the same with a number */
    {0xffe0f800, 0x1ac00800, "wrr", CLASS_DIVIDE_32, 0, PLAIN},
    {0xffe0f800, 0x9ac00800, "wrr", CLASS_DIVIDE_64, 0, PLAIN},
    {0x7fe0e000, 0x1ac04000, "wrr", CLASS_MULTIPLY, 0, PLAIN},           /* crc32 */
    {0x5fe00000, 0x1ac00000, "wrr", INTEGER, MAY_SET, PLAIN},            /* lslv, pacga, subp */
    {0x1fe0fc00, 0x1a000000, "wrr", INTEGER, READS | MAY_SET, PLAIN},    /* adc, sbc */
    {0x7ffff800, 0x5ac01000, "wr", CLASS_COUNT_BITS, 0, PLAIN},          /* clz, cls */
    {0x7fff0000, 0x5ac00000, "wr", INTEGER, 0, PLAIN},                   /* rbit, rev */
    {0xffffc000, 0xdac10000, "ur", CLASS_CIPHER, 0, PLAIN},              /* pacia, autia */
    {0xfffffbe0, 0xdac143e0, "u", INTEGER, 0, PLAIN},                    /* xpaci */
    {0xffe07c10, 0xba000400, "-r", INTEGER, READS | SETS, PLAIN},        /* rmif */
    {0xffffbc1f, 0x3a00080d, "-r", INTEGER, READS | SETS, PLAIN},        /* setf8 */
    {0},
};

static const struct encoding branches[] = {
    {0xff00000e, 0x5400000e, "", CLASS_BRANCH, 0, KIND_JUMP, FORMAT_RELATIVE_19}, /* b.al, b.nv */
    {0xff000000, 0x54000000, "", CLASS_BRANCH, READS, KIND_CONDITIONAL, FORMAT_RELATIVE_19},
    {0xfc000000, 0x94000000, "", CLASS_BRANCH, TRAIT_WRITES_X30, KIND_CALL, FORMAT_RELATIVE_26},
    {0xfc000000, 0x14000000, "", CLASS_BRANCH, 0, KIND_JUMP, FORMAT_RELATIVE_26},
    {0x7e000000, 0x34000000, "r", CLASS_BRANCH, 0, KIND_CONDITIONAL, FORMAT_RELATIVE_19}, /* cbz */
    {0x7e000000, 0x36000000, "r", CLASS_BRANCH, 0, KIND_CONDITIONAL, FORMAT_RELATIVE_14}, /* tbz */
    {0xfffffc1f, 0xd65f0000, "-r", CLASS_BRANCH, 0, KIND_RETURN},
    {0xfffffc1f, 0xd61f0000, "-r", CLASS_BRANCH, 0, KIND_INDIRECT_JUMP},
    {0xfffffc1f, 0xd63f0000, "-r", CLASS_BRANCH, TRAIT_WRITES_X30, KIND_INDIRECT_CALL},
    /* These five authenticate their target first. */
    {0xfffffbff, 0xd65f0bff, "", CLASS_BRANCH, TRAIT_READS_X30, KIND_RETURN},
    {0xfffff81f, 0xd61f081f, "-r", CLASS_BRANCH, 0, KIND_INDIRECT_JUMP},
    {0xfffff81f, 0xd63f081f, "-r", CLASS_BRANCH, TRAIT_WRITES_X30, KIND_INDIRECT_CALL},
    {0xfffff800, 0xd71f0800, "rr", CLASS_BRANCH, 0, KIND_INDIRECT_JUMP},
    {0xfffff800, 0xd73f0800, "rr", CLASS_BRANCH, TRAIT_WRITES_X30, KIND_INDIRECT_CALL},
    {0xffdfffff, 0xd69f03e0, "", NOTHING, 0, KIND_TRAP},                 /* eret, drps */
    {0xfffffbff, 0xd69f0bff, "", NOTHING, 0, KIND_TRAP},                 /* eretaa, eretab */
    {0xffe0001f, 0xd4000001, "", NOTHING, 0, KIND_SYSCALL},
    {0xff000000, 0xd4000000, "", NOTHING, 0, KIND_TRAP},                 /* brk, hlt, hvc */
    {0xffffffff, 0xd503203f, "", NOTHING, 0, KIND_PAUSE},                /* yield */
    {0xffffffff, 0xd503205f, "", CLASS_MICROCODE, 0, KIND_PAUSE},        /* wfe */
    {0xffffffff, 0xd50320ff, "", NOTHING, X30_BOTH, PLAIN},              /* xpaclri */
    {0xffffff1f, 0xd503231f, "", NOTHING, X30_BOTH, PLAIN},              /* paciasp, autiasp */
    {0xffffff3f, 0xd503211f, "", NOTHING, TRAIT_USES_X16_X17, PLAIN},    /* pacia1716 */
    {0xffffffff, 0xd503251f, "", NOTHING, TRAIT_USES_X16_X17, PLAIN},    /* chkfeat */
    {0xfffff01f, 0xd503201f, "", NOTHING, 0, PLAIN},                     /* nop, bti */
    {0xfffff0ff, 0xd503305f, "", NOTHING, 0, KIND_CLEAR_EXCLUSIVE},
    {0xfffff0ff, 0xd50330df, "", CLASS_MICROCODE, 0, KIND_SYNCHRONIZE},
    {0xfffff01f, 0xd503301f, "", CLASS_ATOMIC, 0, PLAIN},                /* dmb, dsb, sb */
    {0xfffff0ff, 0xd503407f, "", NOTHING, 0, KIND_SCALABLE},             /* smstart */
    {0xfff8f01f, 0xd500401f, "", INTEGER, READS | SETS, PLAIN},          /* cfinv, msr of a number */
    {0xffffffc0, 0xd5031000, "r", CLASS_MICROCODE, 0, PLAIN},            /* wfet */
    {0xffffffe0, 0xd50b7420, "", MOVE, 0, PLAIN, FORMAT_ZERO_BLOCK},     /* dc zva */
    {0xfff80000, 0xd5080000, "r", CLASS_MICROCODE, 0, PLAIN},            /* dc, ic */
    {0xfff80000, 0xd5280000, "w", CLASS_MICROCODE, 0, PLAIN},            /* sysl */
    {0xffffffe0, 0xd51b4200, "r", INTEGER, SETS, PLAIN},                 /* msr nzcv */
    {0xffffffe0, 0xd53b4200, "w", INTEGER, READS, PLAIN},                /* mrs nzcv */
    {0xffffffe0, 0xd53bd040, "w", INTEGER, 0, PLAIN},                    /* mrs tpidr_el0 */
    {0xffffffe0, 0xd51b4240, "", NOTHING, 0, KIND_SCALABLE},             /* msr svcr */
    {0xfff00000, 0xd5100000, "r", CLASS_MICROCODE, 0, PLAIN},            /* msr */
    {0xfff00000, 0xd5300000, "w", CLASS_MICROCODE, 0, KIND_READ_SYSTEM},
    {0},
};

static const struct encoding accesses[] = {
    {0x3b000000, 0x39000000, "", MOVE, 0, PLAIN, FORMAT_SCALED},
    {0xfe400000, 0x68000000, "", NOTHING, 0, KIND_UNKNOWN},              /* stgp, of MTE */
    {0xfa000000, 0xe8000000, "", NOTHING, 0, KIND_UNKNOWN},
    {0x3a000000, 0x28000000, "", MOVE, 0, PLAIN, FORMAT_PAIR},
    {0x3b200c00, 0x38200800, "", MOVE, 0, PLAIN, FORMAT_REGISTER},
    {0x3b200400, 0x38000000, "", MOVE, 0, PLAIN, FORMAT_UNSCALED},       /* ldur, ldtr */
    {0x3b200400, 0x38000400, "", MOVE, 0, PLAIN, FORMAT_INDEXED},
    {0x3b000000, 0x18000000, "", MOVE, 0, KIND_LOAD_LITERAL, FORMAT_LITERAL},
    {0x3fe00000, 0x08c00000, "w", MOVE, 0, PLAIN, FORMAT_LOAD},          /* ldar */
    {0x3fe00000, 0x08800000, "r", MOVE, 0, PLAIN, FORMAT_STORE},         /* stlr */
    {0x3fe00000, 0x08400000, "w", MOVE, 0, KIND_LOAD_EXCLUSIVE, FORMAT_LOAD},
    {0x3fe00000, 0x08000000, "r-w", CLASS_ATOMIC, 0, KIND_STORE_EXCLUSIVE, FORMAT_STORE},
    {0xbfe00000, 0x88600000, "w--w", MOVE, 0, KIND_LOAD_EXCLUSIVE, FORMAT_LOAD_PAIR},
    {0xbfe00000, 0x88200000, "r-wr", CLASS_ATOMIC, 0, KIND_STORE_EXCLUSIVE, FORMAT_STORE_PAIR},
    {0x3fa07c00, 0x08a07c00, "r-u", CLASS_ATOMIC, 0, PLAIN, FORMAT_UPDATE},      /* cas */
    {0xbfa07c00, 0x08207c00, "r-u", CLASS_ATOMIC, 0, PLAIN, FORMAT_UPDATE_PAIR}, /* casp */
    {0x3f208c00, 0x38200000, "w-r", CLASS_ATOMIC, 0, PLAIN, FORMAT_UPDATE},      /* ldadd */
    {0x3f20fc00, 0x38208000, "w-r", CLASS_ATOMIC, 0, PLAIN, FORMAT_UPDATE},      /* swp */
    {0x3fe0fc00, 0x38a0c000, "w", MOVE, 0, PLAIN, FORMAT_LOAD},          /* ldapr */
    {0x3f200c00, 0x19000000, "", MOVE, 0, PLAIN, FORMAT_UNSCALED},       /* ldapur, stlur */
    {0xff200400, 0xf8200400, "w", MOVE, 0, PLAIN, FORMAT_SIGNED_BASE},
    {0xbfbf0000, 0x0c000000, "", MOVE, 0, PLAIN, FORMAT_STRUCTURES},
    {0xbfa00000, 0x0c800000, "", MOVE, 0, PLAIN, FORMAT_STRUCTURES},
    {0xbf9f0000, 0x0d000000, "", VECTOR, 0, PLAIN, FORMAT_LANES},
    {0xbf800000, 0x0d800000, "", VECTOR, 0, PLAIN, FORMAT_LANES},
    {0},
};

/* Arithmetic is what it is on x86-64: the four operations, roots, estimates, minima and maxima. */
static const struct encoding scalar_floats[] = {
    {0xff20ec00, 0x1e202800, "WRR", FLOAT_ADD, FLOP, PLAIN},             /* fadd, fsub */
    {0xff207c00, 0x1e200800, "WRR", FLOAT_MULTIPLY, FLOP, PLAIN},        /* fmul, fnmul */
    {0xff20fc00, 0x1e201800, "WRR", CLASS_FLOAT_DIVIDE, FLOP, PLAIN},
    {0xff20cc00, 0x1e204800, "WRR", FLOAT_ADD, FLOP, PLAIN},             /* fmax, fmin */
    {0xff000000, 0x1f000000, "WRRR", FLOAT_MULTIPLY, FMA, PLAIN},
    {0xff203c08, 0x1e202000, "-RR", FLOAT_ADD, SETS, PLAIN},             /* fcmp */
    {0xff203c08, 0x1e202008, "-R", FLOAT_ADD, SETS, PLAIN},              /* the same with zero */
    {0xff200c00, 0x1e200400, "-RR", FLOAT_ADD, READS | SETS, PLAIN},     /* fccmp */
    {0xff200c00, 0x1e200c00, "WRR", VECTOR, READS, PLAIN},               /* fcsel */
    {0xff201c00, 0x1e201000, "W", VECTOR, 0, PLAIN},                     /* fmov of a number */
    {0xff3ffc00, 0x1e21c000, "WR", CLASS_FLOAT_ROOT, FLOP, PLAIN},
    {0xff3e7c00, 0x1e204000, "WR", VECTOR, 0, PLAIN},                    /* fmov, fabs, fneg */
    {0xff207c00, 0x1e204000, "WR", CLASS_CONVERT, 0, PLAIN},             /* fcvt, frint */
    {0x7f27fc00, 0x1e270000, "Wr", CLASS_TRANSFER, 0, PLAIN},            /* fmov from a register */
    {0x7f27fc00, 0x1e260000, "wR", CLASS_TRANSFER, 0, PLAIN},            /* fmov to one, fjcvtzs */
    {0x7f3efc00, 0x1e220000, "Wr", CLASS_CONVERT, 0, PLAIN},             /* scvtf */
    {0x7f26fc00, 0x1e200000, "wR", CLASS_CONVERT, 0, PLAIN},             /* fcvtzs */
    {0x7f3efc00, 0x1e240000, "wR", CLASS_CONVERT, 0, PLAIN},             /* fcvtas */
    {0x7f3e0000, 0x1e020000, "Wr", CLASS_CONVERT, 0, PLAIN},             /* with a fixed point */
    {0x7f3e0000, 0x1e180000, "wR", CLASS_CONVERT, 0, PLAIN},
    {0},
};

/* Where a mask leaves out bit 28, the row has the forms for one number too. */
static const struct encoding vectors[] = {
    {0xbfe0fc00, 0x0e000c00, "Wr", CLASS_TRANSFER, 0, PLAIN},            /* dup */
    {0xffe0fc00, 0x4e001c00, "Ur", CLASS_TRANSFER, 0, PLAIN},            /* ins */
    {0xbfe0ec00, 0x0e002c00, "wR", CLASS_TRANSFER, 0, PLAIN},            /* smov, umov */
    {0xffe08400, 0x6e000400, "UR", VECTOR, 0, PLAIN},                    /* ins of a lane */
    {0xafe0fc00, 0x0e000400, "WR", VECTOR, 0, PLAIN},                    /* dup of a lane */
    {0x9ff80400, 0x0f000400, "W", VECTOR, 0, PLAIN},                     /* movi */
    {0xbf20fc00, 0x0e20cc00, "URR", FLOAT_MULTIPLY, FMA, PLAIN},         /* fmla, fmls */
    {0xaf20fc00, 0x0e20fc00, "WRR", FLOAT_MULTIPLY, FMA, PLAIN},         /* frecps, frsqrts */
    {0x8fa0fc00, 0x0e20dc00, "WRR", FLOAT_MULTIPLY, FLOP, PLAIN},        /* fmul, fmulx */
    {0xbfa0fc00, 0x2e20fc00, "WRR", CLASS_FLOAT_DIVIDE, FLOP, PLAIN},
    {0x8f20fc00, 0x0e20d400, "WRR", FLOAT_ADD, FLOP, PLAIN},             /* fadd, fsub, faddp, fabd */
    {0x9f20fc00, 0x0e20c400, "WRR", FLOAT_ADD, FLOP, PLAIN},             /* fmaxnm, fminnm */
    {0x9f20fc00, 0x0e20f400, "WRR", FLOAT_ADD, FLOP, PLAIN},             /* fmax, fmin */
    {0x8f20c400, 0x0e20c400, "WRR", FLOAT_ADD, 0, PLAIN},                /* fcmeq */
    {0x9f20fc00, 0x0e209400, "URR", CLASS_VECTOR_MULTIPLY, 0, PLAIN},    /* mla */
    {0xbf20fc00, 0x0e209c00, "WRR", CLASS_VECTOR_MULTIPLY, 0, PLAIN},    /* mul */
    {0x8f200400, 0x0e200400, "WRR", VECTOR, 0, PLAIN},                   /* add, and, cmeq */
    {0xaf80b400, 0x0f801000, "URR", FLOAT_MULTIPLY, FMA, PLAIN},         /* fmla by a lane */
    {0x8f80f400, 0x0f809000, "WRR", FLOAT_MULTIPLY, FLOP, PLAIN},        /* fmul by a lane */
    {0xbfc09400, 0x2f801000, "URR", FLOAT_MULTIPLY, FMA, PLAIN},         /* fcmla by a lane */
    {0x8f000400, 0x0f000000, "URR", CLASS_VECTOR_MULTIPLY, 0, PLAIN},    /* others by a lane */
    {0x8f800400, 0x0f000400, "WR", VECTOR, 0, PLAIN},                    /* shl, ushr */
    {0xbfbffc00, 0x2ea1f800, "WR", CLASS_FLOAT_ROOT, FLOP, PLAIN},
    {0x8fbffc00, 0x0ea1d800, "WR", FLOAT_MULTIPLY, FLOP, PLAIN},         /* frecpe, frsqrte */
    {0xffbffc00, 0x7e30d800, "WR", FLOAT_ADD, FLOP, PLAIN},              /* faddp of one vector */
    {0xaf3ffc00, 0x2e30c800, "WR", FLOAT_ADD, FLOP, PLAIN},              /* fmaxnmp, fmaxnmv */
    {0xaf3ffc00, 0x2e30f800, "WR", FLOAT_ADD, FLOP, PLAIN},              /* fmaxp, fmaxv */
    {0xefff0c00, 0x4e280800, "UR", CLASS_CIPHER, 0, PLAIN},              /* aese, sha1h */
    {0x8f3f8c00, 0x0e218800, "WR", CLASS_CONVERT, 0, PLAIN},             /* scvtf, fcvtzs, frint */
    {0x8f200c00, 0x0e200800, "WR", VECTOR, 0, PLAIN},                    /* cnt, rev, addv */
    {0x8f208c00, 0x0e208000, "URR", CLASS_VECTOR_MULTIPLY, 0, PLAIN},    /* umlal, pmull */
    {0xbfa0e400, 0x2e80c400, "URR", FLOAT_MULTIPLY, FMA, PLAIN},         /* fcmla */
    {0xbfa0ec00, 0x2e80e400, "WRR", FLOAT_ADD, FLOP, PLAIN},             /* fcadd */
    {0x8f208400, 0x0e008400, "URR", CLASS_VECTOR_MULTIPLY, 0, PLAIN},    /* sdot, sqrdmlah */
    {0xff208c00, 0x5e000000, "URR", CLASS_CIPHER, 0, PLAIN},             /* sha256h */
    {0, 0, "WRR", VECTOR, 0, PLAIN},                                     /* tbl, zip, ext, eor3 */
};

static const struct encoding others[] = {
    {0x9e000000, 0x80000000, "", NOTHING, 0, KIND_SCALABLE},
    {0x1e000000, 0x04000000, "", NOTHING, 0, KIND_SCALABLE},
    {0xffff0000, 0x00000000, "", NOTHING, 0, KIND_TRAP},                 /* udf */
    {0},
};
/* clang-format on */

static const struct encoding *group_of(uint32_t word)
{
    static const struct encoding *const groups[16] = {
        others,     others,     others,   others,   accesses, registers, accesses, vectors,
        immediates, immediates, branches, branches, accesses, registers, accesses, vectors};

    return (word & 0x5e000000) == 0x1e000000 ? scalar_floats : groups[bits_of(word, 25, 4)];
}

const struct encoding *encoding_of(uint32_t word)
{
    const struct encoding *each = group_of(word);

    while ((word & each->mask) != each->value)
        each++;
    return each;
}
