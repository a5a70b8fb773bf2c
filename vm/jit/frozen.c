#include "jit/frozen.h"

#include <string.h>

#include "jit/code/helpers.h"
#include "jit/replacement.h"
#include "runtime/isolate.h"

static const uint8_t *map_of(const Compiled *code, const FramePc *frame)
{
    return code->maps + code->sites[frame_marker(frame).site].map;
}

static uint32_t words_of(const Compiled *code, const FramePc *frame)
{
    return (uint32_t)(frame_above(frame, code->frame_words) - frame);
}

/* Compiled code has stored only the low half, so a wider load would stall. */
static Ref frame_ref(const FramePc *frame, size_t word)
{
    return *(const volatile Ref *)frame_word(frame, word);
}

Extent compiled_frame_extent(const void *machine_frame)
{
    const Compiled *code = frame_code(machine_frame);
    return (Extent){words_of(code, machine_frame),
                    map_count(map_of(code, machine_frame), code->frame_words)};
}

RACES const void *compiled_freeze_refs(const void *machine_frame, const void *end, ChunkWriter *to)
{
    Ref *refs = to->start.refs;
    uint32_t count = to->written.refs;
    const uint32_t room = to->room.refs;
    const FramePc *each = machine_frame;
    Compiled *code = NULL;
    for (; each != end && *each != stub_entered; each += words_of(code, each)) {
        code = frame_code(each);
        if (!code->was_frozen)
            code->was_frozen = true;
        const uint8_t *map = map_of(code, each);
        EACH_MAPPED (word, map, code->frame_words) {
            if (LIKELY(count < room))
                refs[count] = frame_ref(each, word);
            count++;
        }
    }
    to->written.refs = count;
    if (code)
        to->result = code->data->result;
    return each;
}

RACES const void *compiled_freeze(const Thread *t, const Frame *frame, ChunkWriter *to)
{
    const FramePc *first = frame->compiled;
    const FramePc *end = compiled_freeze_refs(first, NULL, to);
    void *words = chunk_claim_words(to, (uint32_t)(end - first));
    if (words)
        memcpy(words, first, (size_t)(end - first) * sizeof *end);
    if (!t->isolate->tiering.has_frozen_code)
        t->isolate->tiering.has_frozen_code = true;
    return end;
}

/* Other isolates of the domain may be collecting too. */
void compiled_meet_frozen(const void *machine_frame, int64_t collected_at)
{
    Compiled *code = frame_code(machine_frame);
    for (int64_t seen = code->met_at; seen < collected_at;)
        atomic_compare_exchange_weak(&code->met_at, &seen, collected_at);
}

Piece frozen_choose(const Thread *t, const Chunk *chunk, CallEnd end)
{
    FreshRun fresh = chunk_fresh(chunk->object);
    /* A pause that has not settled it never came into force. */
    if (fresh.is_deferred || (fresh.words && fresh.pauses == t->isolate->pause.count))
        return (Piece){chunk, fresh.words, true, fresh.refs, (char)fresh.result, end};

    Extent used = chunk->used;
    const uint64_t *words = chunk_at(chunk, used).words;
    Piece piece = {.chunk = chunk, .end = end};
    while (piece.words < used.words && !frozen_interpreted(words + piece.words)) {
        const FramePc *frame = (const FramePc *)(words + piece.words);
        const Compiled *code = frame_code(frame);
        if (piece.words && piece.words + words_of(code, frame) > PIECE_WORDS)
            break;
        piece.words += words_of(code, frame);
        piece.result = code->data->result;
    }
    return piece;
}

void frozen_fill(Thread *t, const Piece *piece, FramePc *to)
{
    ChunkCursor from = chunk_at(piece->chunk, piece->chunk->used);
    const FramePc *end = mempcpy(to, from.words, piece->words * sizeof *to);
    from.words += piece->words;
    if (piece->fresh_refs)
        memset(from.refs, 0, piece->fresh_refs * sizeof(Ref));
    from.refs += piece->fresh_refs;
    for (const FramePc *each = piece->is_fresh ? end : to; each < end;) {
        const Compiled *code = frame_code(each);
        const uint8_t *map = map_of(code, each);
        EACH_MAPPED (word, map, code->frame_words)
            *frame_word(each, word) = chunk_take_ref(&from);
        if (UNLIKELY(replacement_has_outdated(t->isolate, code)))
            t->stack.frame->is_stale = true;
        each += words_of(code, each);
    }
    chunk_set_top(piece->chunk, from, (FreshRun){0});
    Mount *mount = t->stack.mount;
    mount->run_result = piece->result;
    mount->run_end = mount->is_busy ? end : NULL;
}
