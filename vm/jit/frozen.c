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

Extent compiled_frame_extent(const void *machine_frame)
{
    const Compiled *code = frame_code(machine_frame);
    return (Extent){words_of(code, machine_frame),
                    map_count(map_of(code, machine_frame), code->frame_words)};
}

Extent compiled_run_extent(const Frame *frame)
{
    Extent all = {0};
    for (const FramePc *first = frame->compiled; first[all.words] != stub_entered;) {
        Extent one = compiled_frame_extent(first + all.words);
        all = (Extent){all.words + one.words, all.refs + one.refs};
    }
    return all;
}

RACES void compiled_freeze(const Thread *t, const Frame *frame, ChunkCursor *to)
{
    const FramePc *first = frame->compiled;
    const FramePc *each = first;
    Ref *refs = to->refs;
    while (*each != stub_entered) {
        Compiled *code = frame_code(each);
        if (!code->was_frozen)
            code->was_frozen = true;
        const uint8_t *map = map_of(code, each);
        EACH_MAPPED (word, map, code->frame_words)
            *refs++ = (Ref)*frame_word(each, word);
        each += words_of(code, each);
    }
    to->refs = refs;
    to->words = mempcpy(to->words, first, (size_t)(each - first) * sizeof *each);
    if (!t->isolate->tiering.has_frozen_code)
        t->isolate->tiering.has_frozen_code = true;
}

Piece frozen_choose(const Mount *mount, CallEnd end)
{
    Extent used = chunk_used(mount);
    const uint64_t *words = chunk_at(mount, used).words;
    Piece piece = {.end = end};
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
    const Mount *mount = t->stack.mount;
    ChunkCursor from = chunk_at(mount, chunk_used(mount));
    const FramePc *end = mempcpy(to, from.words, piece->words * sizeof *to);
    from.words += piece->words;
    for (const FramePc *each = to; each < end;) {
        const Compiled *code = frame_code(each);
        const uint8_t *map = map_of(code, each);
        EACH_MAPPED (word, map, code->frame_words)
            *frame_word(each, word) = chunk_take_ref(&from);
        if (UNLIKELY(replacement_has_outdated(t->isolate, code)))
            t->stack.frame->is_stale = true;
        each += words_of(code, each);
    }
    chunk_cut(mount, from);
}
