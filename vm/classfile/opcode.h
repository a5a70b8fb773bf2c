/* opcode.h: the JVM's instructions (JVMS 6.5), and how to decode their operands.
 *
 * opcode_length takes any bytes. The other functions trust that it has accepted the instruction. */
#ifndef VM_CLASSFILE_OPCODE_H
#define VM_CLASSFILE_OPCODE_H

#include <stdint.h>

#include "classfile/classfile.h"

enum {
    OPF_BRANCH = 1,  /* Has one branch offset; see opcode_branch_target. */
    OPF_SWITCH = 2,  /* See opcode_switch. */
    OPF_ENDS = 4,    /* Does not fall through to the next instruction. */
    OPF_THROWS = 8,  /* May throw, if only from linking or an unbalanced monitor. */
    OPF_POOL = 16,   /* Its first operand is a constant pool index. */
    OPF_WIDENS = 32, /* Its first operand is a local, and it may follow wide. */
};

/* Pops and pushes count slots, so a long is two; -1 means that it depends on the operand.
 * Bytes is 0 where the length varies.
 *    name             code  bytes pops pushes flags */
/* clang-format off */
#define OPCODES(X)                                                    \
    X(nop,             0x00, 1,    0,   0,     0)                     \
    X(aconst_null,     0x01, 1,    0,   1,     0)                     \
    X(iconst_m1,       0x02, 1,    0,   1,     0)                     \
    X(iconst_0,        0x03, 1,    0,   1,     0)                     \
    X(iconst_1,        0x04, 1,    0,   1,     0)                     \
    X(iconst_2,        0x05, 1,    0,   1,     0)                     \
    X(iconst_3,        0x06, 1,    0,   1,     0)                     \
    X(iconst_4,        0x07, 1,    0,   1,     0)                     \
    X(iconst_5,        0x08, 1,    0,   1,     0)                     \
    X(lconst_0,        0x09, 1,    0,   2,     0)                     \
    X(lconst_1,        0x0a, 1,    0,   2,     0)                     \
    X(fconst_0,        0x0b, 1,    0,   1,     0)                     \
    X(fconst_1,        0x0c, 1,    0,   1,     0)                     \
    X(fconst_2,        0x0d, 1,    0,   1,     0)                     \
    X(dconst_0,        0x0e, 1,    0,   2,     0)                     \
    X(dconst_1,        0x0f, 1,    0,   2,     0)                     \
    X(bipush,          0x10, 2,    0,   1,     0)                     \
    X(sipush,          0x11, 3,    0,   1,     0)                     \
    X(ldc,             0x12, 2,    0,   1,     OPF_POOL | OPF_THROWS) \
    X(ldc_w,           0x13, 3,    0,   1,     OPF_POOL | OPF_THROWS) \
    X(ldc2_w,          0x14, 3,    0,   2,     OPF_POOL | OPF_THROWS) \
    X(iload,           0x15, 2,    0,   1,     OPF_WIDENS)            \
    X(lload,           0x16, 2,    0,   2,     OPF_WIDENS)            \
    X(fload,           0x17, 2,    0,   1,     OPF_WIDENS)            \
    X(dload,           0x18, 2,    0,   2,     OPF_WIDENS)            \
    X(aload,           0x19, 2,    0,   1,     OPF_WIDENS)            \
    X(iload_0,         0x1a, 1,    0,   1,     0)                     \
    X(iload_1,         0x1b, 1,    0,   1,     0)                     \
    X(iload_2,         0x1c, 1,    0,   1,     0)                     \
    X(iload_3,         0x1d, 1,    0,   1,     0)                     \
    X(lload_0,         0x1e, 1,    0,   2,     0)                     \
    X(lload_1,         0x1f, 1,    0,   2,     0)                     \
    X(lload_2,         0x20, 1,    0,   2,     0)                     \
    X(lload_3,         0x21, 1,    0,   2,     0)                     \
    X(fload_0,         0x22, 1,    0,   1,     0)                     \
    X(fload_1,         0x23, 1,    0,   1,     0)                     \
    X(fload_2,         0x24, 1,    0,   1,     0)                     \
    X(fload_3,         0x25, 1,    0,   1,     0)                     \
    X(dload_0,         0x26, 1,    0,   2,     0)                     \
    X(dload_1,         0x27, 1,    0,   2,     0)                     \
    X(dload_2,         0x28, 1,    0,   2,     0)                     \
    X(dload_3,         0x29, 1,    0,   2,     0)                     \
    X(aload_0,         0x2a, 1,    0,   1,     0)                     \
    X(aload_1,         0x2b, 1,    0,   1,     0)                     \
    X(aload_2,         0x2c, 1,    0,   1,     0)                     \
    X(aload_3,         0x2d, 1,    0,   1,     0)                     \
    X(iaload,          0x2e, 1,    2,   1,     OPF_THROWS)            \
    X(laload,          0x2f, 1,    2,   2,     OPF_THROWS)            \
    X(faload,          0x30, 1,    2,   1,     OPF_THROWS)            \
    X(daload,          0x31, 1,    2,   2,     OPF_THROWS)            \
    X(aaload,          0x32, 1,    2,   1,     OPF_THROWS)            \
    X(baload,          0x33, 1,    2,   1,     OPF_THROWS)            \
    X(caload,          0x34, 1,    2,   1,     OPF_THROWS)            \
    X(saload,          0x35, 1,    2,   1,     OPF_THROWS)            \
    X(istore,          0x36, 2,    1,   0,     OPF_WIDENS)            \
    X(lstore,          0x37, 2,    2,   0,     OPF_WIDENS)            \
    X(fstore,          0x38, 2,    1,   0,     OPF_WIDENS)            \
    X(dstore,          0x39, 2,    2,   0,     OPF_WIDENS)            \
    X(astore,          0x3a, 2,    1,   0,     OPF_WIDENS)            \
    X(istore_0,        0x3b, 1,    1,   0,     0)                     \
    X(istore_1,        0x3c, 1,    1,   0,     0)                     \
    X(istore_2,        0x3d, 1,    1,   0,     0)                     \
    X(istore_3,        0x3e, 1,    1,   0,     0)                     \
    X(lstore_0,        0x3f, 1,    2,   0,     0)                     \
    X(lstore_1,        0x40, 1,    2,   0,     0)                     \
    X(lstore_2,        0x41, 1,    2,   0,     0)                     \
    X(lstore_3,        0x42, 1,    2,   0,     0)                     \
    X(fstore_0,        0x43, 1,    1,   0,     0)                     \
    X(fstore_1,        0x44, 1,    1,   0,     0)                     \
    X(fstore_2,        0x45, 1,    1,   0,     0)                     \
    X(fstore_3,        0x46, 1,    1,   0,     0)                     \
    X(dstore_0,        0x47, 1,    2,   0,     0)                     \
    X(dstore_1,        0x48, 1,    2,   0,     0)                     \
    X(dstore_2,        0x49, 1,    2,   0,     0)                     \
    X(dstore_3,        0x4a, 1,    2,   0,     0)                     \
    X(astore_0,        0x4b, 1,    1,   0,     0)                     \
    X(astore_1,        0x4c, 1,    1,   0,     0)                     \
    X(astore_2,        0x4d, 1,    1,   0,     0)                     \
    X(astore_3,        0x4e, 1,    1,   0,     0)                     \
    X(iastore,         0x4f, 1,    3,   0,     OPF_THROWS)            \
    X(lastore,         0x50, 1,    4,   0,     OPF_THROWS)            \
    X(fastore,         0x51, 1,    3,   0,     OPF_THROWS)            \
    X(dastore,         0x52, 1,    4,   0,     OPF_THROWS)            \
    X(aastore,         0x53, 1,    3,   0,     OPF_THROWS)            \
    X(bastore,         0x54, 1,    3,   0,     OPF_THROWS)            \
    X(castore,         0x55, 1,    3,   0,     OPF_THROWS)            \
    X(sastore,         0x56, 1,    3,   0,     OPF_THROWS)            \
    X(pop,             0x57, 1,    1,   0,     0)                     \
    X(pop2,            0x58, 1,    2,   0,     0)                     \
    X(dup,             0x59, 1,    1,   2,     0)                     \
    X(dup_x1,          0x5a, 1,    2,   3,     0)                     \
    X(dup_x2,          0x5b, 1,    3,   4,     0)                     \
    X(dup2,            0x5c, 1,    2,   4,     0)                     \
    X(dup2_x1,         0x5d, 1,    3,   5,     0)                     \
    X(dup2_x2,         0x5e, 1,    4,   6,     0)                     \
    X(swap,            0x5f, 1,    2,   2,     0)                     \
    X(iadd,            0x60, 1,    2,   1,     0)                     \
    X(ladd,            0x61, 1,    4,   2,     0)                     \
    X(fadd,            0x62, 1,    2,   1,     0)                     \
    X(dadd,            0x63, 1,    4,   2,     0)                     \
    X(isub,            0x64, 1,    2,   1,     0)                     \
    X(lsub,            0x65, 1,    4,   2,     0)                     \
    X(fsub,            0x66, 1,    2,   1,     0)                     \
    X(dsub,            0x67, 1,    4,   2,     0)                     \
    X(imul,            0x68, 1,    2,   1,     0)                     \
    X(lmul,            0x69, 1,    4,   2,     0)                     \
    X(fmul,            0x6a, 1,    2,   1,     0)                     \
    X(dmul,            0x6b, 1,    4,   2,     0)                     \
    X(idiv,            0x6c, 1,    2,   1,     OPF_THROWS)            \
    X(ldiv,            0x6d, 1,    4,   2,     OPF_THROWS)            \
    X(fdiv,            0x6e, 1,    2,   1,     0)                     \
    X(ddiv,            0x6f, 1,    4,   2,     0)                     \
    X(irem,            0x70, 1,    2,   1,     OPF_THROWS)            \
    X(lrem,            0x71, 1,    4,   2,     OPF_THROWS)            \
    X(frem,            0x72, 1,    2,   1,     0)                     \
    X(drem,            0x73, 1,    4,   2,     0)                     \
    X(ineg,            0x74, 1,    1,   1,     0)                     \
    X(lneg,            0x75, 1,    2,   2,     0)                     \
    X(fneg,            0x76, 1,    1,   1,     0)                     \
    X(dneg,            0x77, 1,    2,   2,     0)                     \
    X(ishl,            0x78, 1,    2,   1,     0)                     \
    X(lshl,            0x79, 1,    3,   2,     0)                     \
    X(ishr,            0x7a, 1,    2,   1,     0)                     \
    X(lshr,            0x7b, 1,    3,   2,     0)                     \
    X(iushr,           0x7c, 1,    2,   1,     0)                     \
    X(lushr,           0x7d, 1,    3,   2,     0)                     \
    X(iand,            0x7e, 1,    2,   1,     0)                     \
    X(land,            0x7f, 1,    4,   2,     0)                     \
    X(ior,             0x80, 1,    2,   1,     0)                     \
    X(lor,             0x81, 1,    4,   2,     0)                     \
    X(ixor,            0x82, 1,    2,   1,     0)                     \
    X(lxor,            0x83, 1,    4,   2,     0)                     \
    X(iinc,            0x84, 3,    0,   0,     OPF_WIDENS)            \
    X(i2l,             0x85, 1,    1,   2,     0)                     \
    X(i2f,             0x86, 1,    1,   1,     0)                     \
    X(i2d,             0x87, 1,    1,   2,     0)                     \
    X(l2i,             0x88, 1,    2,   1,     0)                     \
    X(l2f,             0x89, 1,    2,   1,     0)                     \
    X(l2d,             0x8a, 1,    2,   2,     0)                     \
    X(f2i,             0x8b, 1,    1,   1,     0)                     \
    X(f2l,             0x8c, 1,    1,   2,     0)                     \
    X(f2d,             0x8d, 1,    1,   2,     0)                     \
    X(d2i,             0x8e, 1,    2,   1,     0)                     \
    X(d2l,             0x8f, 1,    2,   2,     0)                     \
    X(d2f,             0x90, 1,    2,   1,     0)                     \
    X(i2b,             0x91, 1,    1,   1,     0)                     \
    X(i2c,             0x92, 1,    1,   1,     0)                     \
    X(i2s,             0x93, 1,    1,   1,     0)                     \
    X(lcmp,            0x94, 1,    4,   1,     0)                     \
    X(fcmpl,           0x95, 1,    2,   1,     0)                     \
    X(fcmpg,           0x96, 1,    2,   1,     0)                     \
    X(dcmpl,           0x97, 1,    4,   1,     0)                     \
    X(dcmpg,           0x98, 1,    4,   1,     0)                     \
    X(ifeq,            0x99, 3,    1,   0,     OPF_BRANCH)            \
    X(ifne,            0x9a, 3,    1,   0,     OPF_BRANCH)            \
    X(iflt,            0x9b, 3,    1,   0,     OPF_BRANCH)            \
    X(ifge,            0x9c, 3,    1,   0,     OPF_BRANCH)            \
    X(ifgt,            0x9d, 3,    1,   0,     OPF_BRANCH)            \
    X(ifle,            0x9e, 3,    1,   0,     OPF_BRANCH)            \
    X(if_icmpeq,       0x9f, 3,    2,   0,     OPF_BRANCH)            \
    X(if_icmpne,       0xa0, 3,    2,   0,     OPF_BRANCH)            \
    X(if_icmplt,       0xa1, 3,    2,   0,     OPF_BRANCH)            \
    X(if_icmpge,       0xa2, 3,    2,   0,     OPF_BRANCH)            \
    X(if_icmpgt,       0xa3, 3,    2,   0,     OPF_BRANCH)            \
    X(if_icmple,       0xa4, 3,    2,   0,     OPF_BRANCH)            \
    X(if_acmpeq,       0xa5, 3,    2,   0,     OPF_BRANCH)            \
    X(if_acmpne,       0xa6, 3,    2,   0,     OPF_BRANCH)            \
    X(goto,            0xa7, 3,    0,   0,     OPF_BRANCH | OPF_ENDS) \
    X(jsr,             0xa8, 3,    0,   1,     OPF_BRANCH | OPF_ENDS) \
    X(ret,             0xa9, 2,    0,   0,     OPF_WIDENS | OPF_ENDS) \
    X(tableswitch,     0xaa, 0,    1,   0,     OPF_SWITCH | OPF_ENDS) \
    X(lookupswitch,    0xab, 0,    1,   0,     OPF_SWITCH | OPF_ENDS) \
    X(ireturn,         0xac, 1,    1,   0,     OPF_ENDS | OPF_THROWS) \
    X(lreturn,         0xad, 1,    2,   0,     OPF_ENDS | OPF_THROWS) \
    X(freturn,         0xae, 1,    1,   0,     OPF_ENDS | OPF_THROWS) \
    X(dreturn,         0xaf, 1,    2,   0,     OPF_ENDS | OPF_THROWS) \
    X(areturn,         0xb0, 1,    1,   0,     OPF_ENDS | OPF_THROWS) \
    X(return,          0xb1, 1,    0,   0,     OPF_ENDS | OPF_THROWS) \
    X(getstatic,       0xb2, 3,    0,   -1,    OPF_POOL | OPF_THROWS) \
    X(putstatic,       0xb3, 3,    -1,  0,     OPF_POOL | OPF_THROWS) \
    X(getfield,        0xb4, 3,    1,   -1,    OPF_POOL | OPF_THROWS) \
    X(putfield,        0xb5, 3,    -1,  0,     OPF_POOL | OPF_THROWS) \
    X(invokevirtual,   0xb6, 3,    -1,  -1,    OPF_POOL | OPF_THROWS) \
    X(invokespecial,   0xb7, 3,    -1,  -1,    OPF_POOL | OPF_THROWS) \
    X(invokestatic,    0xb8, 3,    -1,  -1,    OPF_POOL | OPF_THROWS) \
    X(invokeinterface, 0xb9, 5,    -1,  -1,    OPF_POOL | OPF_THROWS) \
    X(invokedynamic,   0xba, 5,    -1,  -1,    OPF_POOL | OPF_THROWS) \
    X(new,             0xbb, 3,    0,   1,     OPF_POOL | OPF_THROWS) \
    X(newarray,        0xbc, 2,    1,   1,     OPF_THROWS)            \
    X(anewarray,       0xbd, 3,    1,   1,     OPF_POOL | OPF_THROWS) \
    X(arraylength,     0xbe, 1,    1,   1,     OPF_THROWS)            \
    X(athrow,          0xbf, 1,    1,   0,     OPF_ENDS | OPF_THROWS) \
    X(checkcast,       0xc0, 3,    1,   1,     OPF_POOL | OPF_THROWS) \
    X(instanceof,      0xc1, 3,    1,   1,     OPF_POOL | OPF_THROWS) \
    X(monitorenter,    0xc2, 1,    1,   0,     OPF_THROWS)            \
    X(monitorexit,     0xc3, 1,    1,   0,     OPF_THROWS)            \
    X(wide,            0xc4, 0,    -1,  -1,    0)                     \
    X(multianewarray,  0xc5, 4,    -1,  1,     OPF_POOL | OPF_THROWS) \
    X(ifnull,          0xc6, 3,    1,   0,     OPF_BRANCH)            \
    X(ifnonnull,       0xc7, 3,    1,   0,     OPF_BRANCH)            \
    X(goto_w,          0xc8, 5,    0,   0,     OPF_BRANCH | OPF_ENDS) \
    X(jsr_w,           0xc9, 5,    0,   1,     OPF_BRANCH | OPF_ENDS)
/* clang-format on */

#define AS_ENUM(name, code, ...) OP_##name = (code),
typedef enum { OPCODES(AS_ENUM) } Opcode;
#undef AS_ENUM

typedef struct {
    const char *name; /* NULL for a byte that is no opcode. */
    int8_t bytes;
    int8_t pops;
    int8_t pushes;
    uint8_t flags;
} OpcodeInfo;

extern const OpcodeInfo opcode_info[256];

unsigned opcode_length_slow(const uint8_t *code, unsigned code_length, unsigned bci);

/* The length of the instruction at bci, or 0 if it is illegal or runs past the end. */
static inline unsigned opcode_length(const uint8_t *code, unsigned code_length, unsigned bci)
{
    if (bci >= code_length)
        return 0;
    unsigned length = (uint8_t)opcode_info[code[bci]].bytes;
    if (!length)
        return opcode_length_slow(code, code_length, bci);
    return length <= code_length - bci ? length : 0;
}

/* Where an OPF_BRANCH instruction goes. Only in verified code is that sure to be in the method. */
int64_t opcode_branch_target(const uint8_t *code, unsigned bci);

/* The instructions from pop to swap only rearrange slots. The dup forms and swap put the top slots,
 * or a copy of them, under the other slots that they pop. opcode_shuffle_upper gives how many those
 * top slots are. opcode_shuffle_source gives which popped slot becomes the pushed slot at index,
 * both counted from the bottom. */
unsigned opcode_shuffle_upper(Opcode op);
unsigned opcode_shuffle_source(Opcode op, unsigned index);

/* A load, store, iinc or ret, whichever of the short, plain and wide forms it has. */
typedef struct {
    Opcode opcode; /* The plain form, such as OP_iload; OP_nop if no local is accessed. */
    uint16_t slot;
} LocalAccess;

LocalAccess opcode_local_access(const uint8_t *code, unsigned bci);

/* Either kind of switch, as a list of cases. */
typedef struct {
    unsigned bci;
    unsigned count;
    bool is_table;
    const uint8_t *operands; /* After the padding. */
} Switch;

Switch opcode_switch(const uint8_t *code, unsigned bci);
int32_t switch_key(const Switch *cases, unsigned index);

/* The target of a case, or the default target when index is the count of cases. */
int64_t switch_target(const Switch *cases, unsigned index);

#endif
