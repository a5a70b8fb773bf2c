/* assembler.h: collecting machine code in sections, which are joined at the end.
 *
 * It knows nothing of instructions. The processor's folder encodes them into it, and fills in the
 * fields that refer to labels once every label has its place. */
#ifndef VM_JIT_BACKEND_ASSEMBLER_H
#define VM_JIT_BACKEND_ASSEMBLER_H

#include "jit/ir/arena.h"

/* In the order in which they are joined. */
typedef enum {
    SECTION_HOT,
    SECTION_COLD, /* Blocks that seldom run. */
    SECTION_SLOW, /* The slow paths of single nodes, and the exits of guards. */
    SECTION_DATA, /* Literals and jump tables. */
    SECTION_COUNT
} Section;

/* 0 is none. */
typedef uint32_t Label;

typedef struct {
    uint32_t offset; /* In its section. */
    uint8_t section;
    bool is_bound;
} Spot;

/* A field that cannot be filled in until the sections have been joined. */
typedef struct {
    Spot at;
    unsigned kind; /* Only target_patch knows what it means. */
    Label to;      /* Either of these may be none. */
    Label from;
} Patch;

typedef struct {
    uint64_t bits;
    Label label;
} Literal;

typedef struct {
    Arena *arena;
    Section section;
    LIST_OF(uint8_t) bytes[SECTION_COUNT];
    LIST_OF(Spot) labels;
    LIST_OF(Patch) patches;
    LIST_OF(Literal) literals;
} Assembler;

/* Where the next byte will go. */
static inline Spot asm_here(const Assembler *as)
{
    return (Spot){as->bytes[as->section].count, as->section, true};
}

static inline Spot asm_spot_of(const Assembler *as, Label label)
{
    return as->labels.items[label - 1];
}

/* Returns the section that was current. */
static inline Section asm_switch(Assembler *as, Section section)
{
    Section before = as->section;
    as->section = section;
    return before;
}

/* Appends the lowest count bytes of a value. */
void asm_bytes(Assembler *as, uint64_t value, unsigned count);

Label asm_label(Assembler *as);
void asm_bind(Assembler *as, Label label);

/* Notes that the bytes which come next must be patched. */
void asm_add_patch(Assembler *as, unsigned kind, Label to, Label from);

/* The label of a word in the data section that holds these bits. */
Label asm_literal(Assembler *as, uint64_t bits);

/* Joins the sections in the arena, and applies the patches. */
const uint8_t *asm_finish(Assembler *as, uint32_t *size);

#endif
