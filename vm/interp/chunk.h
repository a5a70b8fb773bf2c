/* chunk.h: the frozen frames of a continuation, in the heap.
 *
 * A chunk has a long[] of words and an Object[] of references, and fills both from their ends, as a
 * stack grows. The words are one record for each frame: a FrozenFrame, or a machine frame as it lay
 * on the C stack. The references in a record go stale. Their copies, in the order of the frame's
 * map, are the ones that the collector sees, so it moves a chunk as it does any other object. */
#ifndef VM_INTERP_CHUNK_H
#define VM_INTERP_CHUNK_H

#include "interp/code.h"
#include "runtime/known.h"
#include "runtime/object.h"
#include "runtime/threads/mount.h"

typedef struct {
    uint32_t words;
    uint32_t refs;
} Extent;

/* Valid until the next collection. */
typedef struct {
    uint64_t *words;
    Ref *refs;
} ChunkCursor;

/* A machine frame starts with an address of code, which never has this bit. */
#define FROZEN_INTERPRETED (UINT64_C(1) << 63)

typedef struct {
    uint64_t method; /* With FROZEN_INTERPRETED. */
    uint32_t position;
    uint16_t slot_count; /* Those below its callee's. */
    uint16_t ref_count;
    Slot slots[];
} FrozenFrame;

/* NULL for a machine frame. */
static inline const FrozenFrame *frozen_interpreted(const uint64_t *record)
{
    return *record & FROZEN_INTERPRETED ? (const FrozenFrame *)record : NULL;
}

static inline const Method *frozen_method(const FrozenFrame *frame)
{
    return (const Method *)(frame->method ^ FROZEN_INTERPRETED);
}

static inline uint32_t frozen_words(size_t slot_count)
{
    return (uint32_t)((sizeof(FrozenFrame) + (slot_count + 1) * sizeof(Slot)) / sizeof(uint64_t));
}

/* Of the first count bits of a reference map, up to 64 from `first` on, which is a multiple of 64.
 */
static inline uint64_t map_bits(const uint8_t *map, uint32_t first, uint32_t count)
{
    uint32_t wanted = count - first < 64 ? count - first : 64;
    uint64_t bits = 0;
    for (uint32_t at = 0; at < wanted; at += 8)
        bits |= (uint64_t)map[(first + at) / 8] << at;
    return bits & UINT64_MAX >> (64 - wanted);
}

/* For each of those bits that is set. */
#define EACH_MAPPED(index, map, count)                                                        \
    for (uint32_t first_bit = 0, bit_count = (count); first_bit < bit_count; first_bit += 64) \
        for (uint64_t bits = map_bits(map, first_bit, bit_count), index = 0;                  \
             bits && ((index) = first_bit + (uint64_t)__builtin_ctzll(bits), true);           \
             bits &= bits - 1)

static inline uint32_t map_count(const uint8_t *map, uint32_t count)
{
    uint32_t set = 0;
    for (uint32_t first = 0; first < count; first += 64)
        set += (uint32_t)__builtin_popcountll(map_bits(map, first, count));
    return set;
}

/* The innermost records, if they are a small run of machine frames that was frozen in one go. Until
 * the isolate's next pause nothing can have moved or gone stale, so they are thawed by copying. */
typedef struct {
    uint64_t pauses : 39; /* When the chunk was last added to, even without such a run. */
    uint64_t words : 8;   /* 0 if there is no such run. */
    uint64_t refs : 8;
    uint64_t result : 8;      /* The kind of the outermost frame's. */
    uint64_t is_deferred : 1; /* Its references have no copies yet; see deferral.h. */
} FreshRun;

/* Valid until the next collection. Without a chunk, or before its arrays are made, it is empty. */
typedef struct {
    Object *object;
    ChunkCursor start;
    Extent capacity;
    Extent used;
} Chunk;

static inline Chunk chunk_open(const Mount *mount)
{
    Object *object = handle_get(mount->chunk);
    Object *refs = object ? object_get_ref(mount->thread, object, known.chunk_refs) : NULL;
    Object *words = refs ? object_get_ref(mount->thread, object, known.chunk_words) : NULL;
    if (!words)
        return (Chunk){.object = object};
    return (Chunk){object,
                   {ARRAY_DATA(words, uint64_t), ARRAY_DATA(refs, Ref)},
                   {(uint32_t)array_length(words), (uint32_t)array_length(refs)},
                   {FIELD(object, uint32_t, known.chunk_word_count),
                    FIELD(object, uint32_t, known.chunk_ref_count)}};
}

static inline FreshRun chunk_fresh(const Object *chunk)
{
    assert(chunk);
    return FIELD(chunk, const FreshRun, known.chunk_fresh);
}

/* The place that has this much after it. */
static inline ChunkCursor chunk_at(const Chunk *chunk, Extent left)
{
    assert(chunk->start.words && chunk->start.refs);
    return (ChunkCursor){chunk->start.words + (chunk->capacity.words - left.words),
                         chunk->start.refs + (chunk->capacity.refs - left.refs)};
}

/* Makes the records start at the cursor. */
static inline void chunk_set_top(const Chunk *chunk, ChunkCursor top, FreshRun fresh)
{
    ChunkCursor end = chunk_at(chunk, (Extent){0});
    FIELD(chunk->object, uint32_t, known.chunk_word_count) = (uint32_t)(end.words - top.words);
    FIELD(chunk->object, uint32_t, known.chunk_ref_count) = (uint32_t)(end.refs - top.refs);
    FIELD(chunk->object, FreshRun, known.chunk_fresh) = fresh;
}

/* Takes records for as long as they fit, and goes on counting after that. */
typedef struct {
    ChunkCursor start;
    Extent room;
    Extent written;
    char result; /* The kind of the last machine frame's. */
} ChunkWriter;

static inline void chunk_write_ref(ChunkWriter *w, Ref ref)
{
    if (LIKELY(w->written.refs < w->room.refs))
        w->start.refs[w->written.refs] = ref;
    w->written.refs++;
}

/* NULL if they do not fit. */
static inline void *chunk_claim_words(ChunkWriter *w, uint32_t count)
{
    w->written.words += count;
    return w->written.words <= w->room.words ? w->start.words + w->written.words - count : NULL;
}

/* Takes the next reference out, so that the chunk no longer keeps its object alive. */
static inline Ref chunk_take_ref(ChunkCursor *at)
{
    Ref ref = *at->refs;
    *at->refs++ = 0;
    return ref;
}

/* How a call has ended, unless an exception is pending. */
typedef struct {
    uint64_t bits;
    char kind;
} CallEnd;

/* A piece that is thawed at once has this many words at most, or else a single frame. A deferred
 * run may have more, since they cost only a copy. */
enum { PIECE_WORDS = 64, DEFERRED_WORDS = 192 };

#endif
