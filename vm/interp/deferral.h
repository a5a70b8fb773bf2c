/* deferral.h: freezing machine frames without finding their references.
 *
 * A busy continuation leaves and comes back many times between two pauses of its isolate, and only
 * a pause looks at the references of a chunk. So such a one copies just the words of its frames,
 * and lists its chunk. The next pause begins by settling those that are still frozen. */
#ifndef VM_INTERP_DEFERRAL_H
#define VM_INTERP_DEFERRAL_H

#include "interp/chunk.h"

/* The Frame for the machine frames that were thawed. The one outside it is for the C code that
 * runs the continuation. */
static inline Frame *deferral_run(const Mount *mount)
{
    return (Frame *)mount->base - 2;
}

/* The words of the frames from `innermost` on, if they can be frozen so; or else 0. A pause cannot
 * allocate, so the chunk must also have room for as many references. */
static inline uint32_t deferral_words(const Mount *mount, const Frame *innermost)
{
    const Frame *run = deferral_run(mount);
    if (!mount->run_end || innermost + 1 != run || innermost->method || run->is_stale)
        return 0;
    size_t words = (size_t)((const uint64_t *)mount->run_end - (const uint64_t *)run->compiled);
    return words <= DEFERRED_WORDS ? (uint32_t)words : 0;
}

void deferral_freeze(Thread *t, const Chunk *chunk, uint32_t words);

/* What the chunk will use once it is settled. */
Extent deferral_extent(const Chunk *chunk);

#endif
