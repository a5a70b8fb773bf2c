/* target.h: all that the portable back end knows about the processor. Each processor's folder
 * implements it, so the choice is made when Atoll is built.
 *
 * How calls and frames work is in code/machine_frame.h, since running code needs that too. */
#ifndef VM_JIT_BACKEND_TARGET_H
#define VM_JIT_BACKEND_TARGET_H

#include "jit/backend/assembler.h"
#include "jit/code/helpers.h"
#include "jit/ir/ir.h"
#include "os/arch.h"

typedef struct Generator Generator;

/* ---- Registers ---- */

typedef uint64_t RegisterSet;
#define REGISTER_BIT(reg) ((RegisterSet)1 << (reg))

/* The processor's folder defines these:
 *
 *   INTEGER_REGISTERS         the two sets that the allocator gives out. It takes the highest
 *   FLOATING_REGISTERS        numbers first, so the argument registers should have low ones
 *   KEPT_BY_LEAVES            those that a call to a leaf keeps. Any other call keeps none
 *   LEAF_REGISTER_ARGUMENTS   how many of a leaf's arguments go in argument_register
 *   CYCLE_REGISTER            a scratch register that target_move leaves alone
 *
 * The code for a node may overwrite registers outside the two sets. If an instruction needs a
 * particular one inside them, that code saves and restores it. */
#include ARCH_HEADER(register_sets.h)

_Static_assert(REGISTER_COUNT <= 64, "a RegisterSet has a bit for each");
_Static_assert(INTEGER_REGISTERS >> 8 * sizeof(CodeSite){0}.register_refs == 0,
               "a site has a bit for each register that may hold a reference");

/* Where a value is. */
typedef struct {
    bool is_in_frame;
    int32_t index; /* A word of the frame, or a Register. */
} Home;

static inline Home home_register(Register reg)
{
    return (Home){false, reg};
}

static inline Home home_word(uint32_t word)
{
    return (Home){true, (int32_t)word};
}

/* Where an input of a CALL_C or CALL_CRITICAL goes. */
Register target_c_register(const Node *call, uint32_t index);

/* ---- Frames ---- */

/* The size of a frame that needs this many words and keeps the stack aligned. */
uint32_t target_frame_words(uint32_t needed);

/* The start of a method. */
void target_open_frame(Assembler *as, uint32_t words);

/* ---- Instructions ---- */

/* Both write 64 bits. They may come between a test and its branch, and keep the test's outcome. */
void target_move(Assembler *as, Home to, Home from);
void target_load_constant(Assembler *as, Home to, uint64_t bits);

void target_jump(Assembler *as, Label label);
void target_call_helper(Assembler *as, RuntimeHelper helper);

/* The marker that follows a call; see code/machine_frame.h. */
void target_mark_site(Assembler *as, uint32_t site);

/* Pads the current section with instructions that do nothing. */
void target_align(Assembler *as, unsigned alignment);

/* Fills in a Patch. The last three are offsets in the finished code. */
void target_patch(uint8_t *code, unsigned kind, uint32_t at, uint32_t to, uint32_t from);

/* Emits the generator's current node, with the help of generator.h. */
void target_emit(Generator *gen, Node *node);

#endif
