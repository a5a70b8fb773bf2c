/* stack_table.h: gives numbers to call stacks, and writes them to a stack log (base/stack_log.h).
 *
 * Most of the cost of that is in finding names and lines, which lie in cold memory. So a new frame
 * only gets its number at first, and is *named* later, off the path of the start. That must happen
 * before its class is released. The user does the locking. */
#ifndef VM_RUNTIME_TIMING_STACK_TABLE_H
#define VM_RUNTIME_TIMING_STACK_TABLE_H

#include "base/out_bytes.h"
#include "runtime/frames.h"
#include "runtime/timing/place_cache.h"

/* A deeper stack keeps its innermost frames, under one that says so. */
enum { STACK_TABLE_DEPTH = 1024 };

typedef struct {
    FramePlace *places; /* Innermost first. */
    uint32_t depth;
    uint32_t capacity;
} StackWalk;

typedef struct UnnamedFrame UnnamedFrame;

/* All zero is empty. */
typedef struct {
    OutBytes log; /* The user may take the bytes away. Once this has failed, so has the table. */
    bool merges_frames; /* For stacks that recur, each of which should keep its number. */

    /* The rest is private. */
    uint32_t frames;
    uint32_t cut_root;
    UnnamedFrame *unnamed; /* The last of the frames. */
    uint32_t unnamed_count;
    uint32_t unnamed_capacity;
    StackWalk walk;
    StackWalk last_walk;
    uint32_t *last_frames; /* The numbers of last_walk's frames, outermost first. */
    uint32_t last_capacity;
    uint32_t last_root;
    PlaceCache known_frames;
    uint32_t classes;
    uint32_t methods;
    uint32_t nameless; /* The method that stands for all, once the log is too long. */
    PlaceCache known_names;
} StackTable;

/* The stack from the frame that the iterator is at, without those that stack traces leave out. Its
 * thread is the caller or is paused. 0 if it is empty, or the table has failed. Never collects. */
uint32_t stack_table_add(StackTable *table, FrameIterator innermost);

/* Writes all frames so far to the log. Any thread may call. It may wait for a page, and the table
 * fails if one cannot be read. */
void stack_table_name(StackTable *table);

/* Of the log, and of the frames that have yet to be named. */
size_t stack_table_bytes(const StackTable *table);

/* Names the frames, and forgets all that points at classes or only makes the table quick. */
void stack_table_settle(StackTable *table);

void stack_table_free(StackTable *table);

#endif
