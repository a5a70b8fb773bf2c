/* frozen.h: machine frames on their way out of a chunk; see interp/chunk.h.
 *
 * A frame at a call has no value in a register and no address of the stack or the heap, so it can
 * go on anywhere, on any thread. */
#ifndef VM_JIT_FROZEN_H
#define VM_JIT_FROZEN_H

#include "interp/chunk.h"
#include "jit/code/machine_frame.h"

/* The innermost machine frames of a chunk, which are thawed together. */
typedef struct {
    const Chunk *chunk;
    uint32_t words;
    bool is_fresh; /* See FreshRun. */
    uint32_t fresh_refs;
    char result; /* The kind of the outermost one's. */
    CallEnd end; /* Of the innermost one's call. */
} Piece;

Piece frozen_choose(const Thread *t, const Chunk *chunk, CallEnd end);

/* Moves the piece to the C stack, where the innermost Frame stands for it. Never collects. */
void frozen_fill(Thread *t, const Piece *piece, FramePc *to);

#endif
