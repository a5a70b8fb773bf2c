#include "interp/deferral.h"

#include <string.h>

#include "gc/heap.h"
#include "interp/compiled.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"

/* The collector does not know the links, and never meets one. The last chunk links to itself. */
static Ref *link_of(Object *chunk)
{
    return &FIELD(chunk, Ref, known.chunk_link);
}

static void list(const Thread *t, Object *chunk)
{
    _Atomic Ref *first = &t->isolate->pause.unsettled_chunks;
    Ref self = ref_encode(t, chunk);
    Ref next = atomic_exchange(first, self);
    *link_of(chunk) = next ? next : self;
}

void deferral_freeze(Thread *t, const Chunk *chunk, uint32_t words)
{
    const Mount *mount = t->stack.mount;
    ChunkCursor top = chunk_at(chunk, (Extent){chunk->used.words + words, chunk->used.refs});
    memcpy(top.words, deferral_run(mount)->compiled, words * sizeof *top.words);
    chunk_set_top(chunk, top,
                  (FreshRun){t->isolate->pause.count, words, .result = (uint8_t)mount->run_result,
                             .is_deferred = true});
    if (!*link_of(chunk->object))
        list(t, chunk->object);
}

Extent deferral_extent(const Chunk *chunk)
{
    Extent extent = chunk->used;
    FreshRun fresh = extent.words ? chunk_fresh(chunk->object) : (FreshRun){0};
    for (uint32_t at = 0; fresh.is_deferred && at < fresh.words;) {
        Extent frame = compiled_frame_extent(chunk_at(chunk, chunk->used).words + at);
        at += frame.words;
        extent.refs += frame.refs;
    }
    return extent;
}

static void settle(Thread *t, Object *object)
{
    const Chunk chunk = chunk_open(&(Mount){.thread = t, .chunk = {&object}});
    FreshRun fresh = chunk_fresh(object);
    if (!fresh.is_deferred)
        return;
    Extent whole = deferral_extent(&chunk);
    ChunkCursor top = chunk_at(&chunk, whole);
    ChunkWriter to = {.start = top, .room.refs = whole.refs - chunk.used.refs};
    compiled_freeze_refs(top.words, top.words + fresh.words, &to);
    heap_refs_stored(t, top.refs, to.written.refs);
    chunk_set_top(&chunk, top, (FreshRun){0});
}

void frames_settle(Thread *t)
{
    _Atomic Ref *first = &t->isolate->pause.unsettled_chunks;
    for (Ref each = *first; each; *first = each) {
        Object *chunk = ref_decode(t, each);
        settle(t, chunk);
        each = *link_of(chunk) == each ? 0 : *link_of(chunk);
        *link_of(chunk) = 0;
    }
}
