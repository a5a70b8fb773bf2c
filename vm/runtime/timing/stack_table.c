/* Most of a stack is the same as the one before it, so only the frames past those are new. A class,
 * method or frame that has fallen out of a cache is simply written again. */
#include "runtime/timing/stack_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/stack_log.h"
#include "base/vector.h"
#include "os/rescue.h"
#include "runtime/class.h"
#include "runtime/describe.h"

enum {
    MOST_UNNAMED = 1 << 16,
    MOST_NAMED_BYTES = 8 << 20, /* While the log holds more, no further names are written. */
    NAME_BYTES = 512,
};

struct UnnamedFrame {
    const Method *method; /* NULL for the frame that stands for those left out. */
    uint32_t position;
    uint32_t caller;
};

/* ---- Naming ---- */

enum { KEY_CLASS, KEY_METHOD, KEY_SITE };

static uint32_t write_class(StackTable *table, bool is_jdk, const char *name, const char *file)
{
    out_bytes_number(&table->log, STACK_LOG_CLASS);
    out_bytes_number(&table->log, is_jdk ? STACK_LOG_IS_JDK : 0);
    out_bytes_text(&table->log, name);
    out_bytes_text(&table->log, file);
    return ++table->classes;
}

static uint32_t write_method(StackTable *table, uint64_t cls, bool is_relay, const char *name)
{
    out_bytes_number(&table->log, STACK_LOG_METHOD);
    out_bytes_number(&table->log, cls);
    out_bytes_number(&table->log, is_relay ? STACK_LOG_IS_RELAY : 0);
    out_bytes_text(&table->log, name);
    return ++table->methods;
}

static const char *copy_name(char *buffer, const char *name)
{
    *(char *)mempcpy(buffer, name, strnlen(name, NAME_BYTES - 1)) = '\0';
    return buffer;
}

static uint64_t class_number(StackTable *table, const Class *cls)
{
    PlaceKey key = {cls, 0, KEY_CLASS};
    uint64_t number = place_cache_find(&table->known_names, key);
    if (number)
        return number;
    char name[NAME_BYTES];
    char file[NAME_BYTES];
    describe_class_into(cls, name, sizeof name);
    copy_name(file, cls->file->source_file ? cls->file->source_file : "");
    bool is_jdk = cls->module || (cls->traits & (CLASS_TRUSTED | CLASS_UNCHECKED));
    return place_cache_put(&table->known_names, key, write_class(table, is_jdk, name, file));
}

static uint64_t method_number(StackTable *table, const Method *method)
{
    PlaceKey key = {method, 0, KEY_METHOD};
    uint64_t number = place_cache_find(&table->known_names, key);
    if (number)
        return number;
    char name[NAME_BYTES];
    number = write_method(table, class_number(table, method->holder), method_is_relay(method),
                          copy_name(name, method_name(method)));
    return place_cache_put(&table->known_names, key, number);
}

static uint32_t write_stand_in(StackTable *table, const char *name)
{
    return write_method(table, write_class(table, true, "", ""), false, name);
}

/* The method's number in the lower half, and the line plus one in the upper. */
static uint64_t site_of(StackTable *table, FramePlace place)
{
    if (!place.method)
        return write_stand_in(table, "[deeper]");
    PlaceKey key = {place.method, place.position, KEY_SITE};
    uint64_t site = place_cache_find(&table->known_names, key);
    if (site)
        return site;
    if (table->log.size > MOST_NAMED_BYTES) {
        table->nameless = table->nameless ? table->nameless : write_stand_in(table, "[unnamed]");
        return table->nameless;
    }
    int line = method_line_number(place.method, frames_place_bci(place));
    site = (uint64_t)(line + 1) << 32 | method_number(table, place.method);
    return place_cache_put(&table->known_names, key, site);
}

static void write_frames(void *context)
{
    StackTable *table = context;
    uint32_t number = table->frames - table->unnamed_count + 1;
    for (const UnnamedFrame *frame = table->unnamed; number <= table->frames; frame++, number++) {
        uint64_t site = site_of(table, (FramePlace){frame->method, frame->position});
        out_bytes_number(&table->log, STACK_LOG_FRAME);
        out_bytes_number(&table->log, frame->caller ? number - frame->caller : 0);
        out_bytes_number(&table->log, (uint32_t)site);
        out_bytes_number(&table->log, site >> 32);
    }
}

void stack_table_name(StackTable *table)
{
    if (table->unnamed_count && !table->log.has_failed && !rescue_attempt(write_frames, table))
        table->log.has_failed = true;
    table->unnamed_count = 0;
}

/* ---- Numbering ---- */

/* There must be room for it. */
static uint32_t new_frame(StackTable *table, uint32_t caller, FramePlace place)
{
    table->unnamed[table->unnamed_count++] = (UnnamedFrame){place.method, place.position, caller};
    return ++table->frames;
}

static uint32_t frame_number(StackTable *table, uint32_t caller, FramePlace place)
{
    if (!table->merges_frames)
        return new_frame(table, caller, place);
    PlaceKey key = {place.method, place.position, caller};
    uint64_t number = place_cache_find(&table->known_frames, key);
    if (!number)
        number = place_cache_put(&table->known_frames, key, new_frame(table, caller, place));
    return (uint32_t)number;
}

/* Leaves a frame in `it` if the stack is too deep. */
static bool walk_stack(StackWalk *walk, FrameIterator *it)
{
    enum { STEP = 32 };
    _Static_assert(STACK_TABLE_DEPTH % STEP == 0, "a walk ends at the limit");
    for (walk->depth = 0; it->method && walk->depth < STACK_TABLE_DEPTH;) {
        if (!VECTOR_RESERVE(walk->places, walk->capacity, walk->depth + STEP))
            return false;
        walk->depth += frames_take(it, walk->places + walk->depth, STEP);
    }
    return true;
}

static FramePlace from_outside(const StackWalk *walk, uint32_t index)
{
    return walk->places[walk->depth - 1 - index];
}

static uint32_t common_depth(const StackWalk *a, const StackWalk *b)
{
    uint32_t depth = 0;
    for (; depth < a->depth && depth < b->depth; depth++) {
        FramePlace one = from_outside(a, depth);
        FramePlace other = from_outside(b, depth);
        if (one.method != other.method || one.position != other.position)
            break;
    }
    return depth;
}

uint32_t stack_table_add(StackTable *table, FrameIterator innermost)
{
    if (table->unnamed_count > MOST_UNNAMED)
        stack_table_name(table);
    if (!innermost.method || table->log.has_failed || !walk_stack(&table->walk, &innermost))
        return 0;
    StackWalk walk = table->walk;
    if (!VECTOR_RESERVE(table->last_frames, table->last_capacity, walk.depth) ||
        !VECTOR_RESERVE(table->unnamed, table->unnamed_capacity,
                        table->unnamed_count + walk.depth + 1))
        return 0;

    if (innermost.method && !table->cut_root)
        table->cut_root = new_frame(table, 0, (FramePlace){0});
    uint32_t root = innermost.method ? table->cut_root : 0;
    uint32_t depth = root == table->last_root ? common_depth(&walk, &table->last_walk) : 0;
    uint32_t number = depth ? table->last_frames[depth - 1] : root;
    for (; depth < walk.depth; depth++) {
        number = frame_number(table, number, from_outside(&walk, depth));
        table->last_frames[depth] = number;
    }
    table->walk = table->last_walk;
    table->last_walk = walk;
    table->last_root = root;
    return number;
}

size_t stack_table_bytes(const StackTable *table)
{
    return table->log.size + table->unnamed_count * sizeof(UnnamedFrame);
}

static void forget(StackTable *table)
{
    free(table->unnamed);
    free(table->walk.places);
    free(table->last_walk.places);
    free(table->last_frames);
    place_cache_free(&table->known_frames);
    place_cache_free(&table->known_names);
    *table = (StackTable){.log = table->log,
                          .merges_frames = table->merges_frames,
                          .frames = table->frames,
                          .cut_root = table->cut_root,
                          .nameless = table->nameless,
                          .classes = table->classes,
                          .methods = table->methods};
}

void stack_table_settle(StackTable *table)
{
    stack_table_name(table);
    forget(table);
}

void stack_table_free(StackTable *table)
{
    forget(table);
    out_bytes_free(&table->log);
}
