/* A buddy allocator that takes the lowest block that fits. Its tree is on malloc, out of the
 * program's reach. The range is larger than the limit, since blocks are powers of two; the pages
 * past what was asked for are never touched. */
#include "runtime/resources/native_memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "gc/commit.h"
#include "gc/heap.h"
#include "os/allowance.h"
#include "os/clock.h"
#include "os/lock.h"
#include "os/pages.h"
#include "runtime/isolate.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/shortage.h"
#include "runtime/threads/blocking.h"

#define LARGEST_LIMIT ((uint64_t)64 << 30)
#define LONGEST_CLEANER_WAIT_NS (256 * NS_PER_MS)

enum {
    SMALLEST_BLOCK = 16,
    RANGE_PER_LIMIT = 4,
    TREE_BYTES_PER_BLOCK = 2 * sizeof(NativeBlock), /* Charged too, or tiny blocks would be free. */
    RETURNED_BLOCK = 256 * 1024,                    /* From this size, freeing gives pages back. */
    CLEARED_BYTES = 64 * 1024, /* From this size, zeroing may leave pages untouched. */
};

#define NO_OFFSET SIZE_MAX

static size_t block_span(size_t size)
{
    size_t span = SMALLEST_BLOCK;
    while (span < size)
        span *= 2;
    return span;
}

void native_memory_init(NativeMemory *memory, const Options *options)
{
    *memory = (NativeMemory){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (options->kind != ISOLATE_HOSTED || options_allow_foreign_code(options)) {
        memory->start = (char *)NULL_PAGE_BYTES;
        memory->extent = PTRDIFF_MAX;
        return;
    }
    uint64_t limit = options->spec.limits.native_bytes;
    limit = limit ? MIN(limit, LARGEST_LIMIT) : LARGEST_LIMIT;
    size_t roomy = allowance_reservation(block_span(RANGE_PER_LIMIT * limit));
    memory->root.largest_free = memory->capacity = MAX(roomy, block_span(limit));
}

static void free_tree(NativeBlock *block)
{
    if (!block->halves)
        return;
    free_tree(&block->halves[0]);
    free_tree(&block->halves[1]);
    free(block->halves);
}

void native_memory_destroy(NativeMemory *memory)
{
    free_tree(&memory->root);
}

/* Recomputes largest_free after a change in either half, and merges the halves if both are free. */
static void update(NativeBlock *block, size_t span)
{
    const NativeBlock *halves = block->halves;
    block->largest_free = MAX(halves[0].largest_free, halves[1].largest_free);
    if (halves[0].largest_free + halves[1].largest_free == span) {
        free(block->halves);
        *block = (NativeBlock){.largest_free = span};
    }
}

/* Takes the block at `place`, or the lowest if that is NO_OFFSET. */
static size_t take(NativeBlock *block, size_t span, size_t wanted_span, size_t size, size_t place)
{
    if (block->largest_free < wanted_span)
        return NO_OFFSET;
    if (span == wanted_span) {
        *block = (NativeBlock){.size = size};
        return 0;
    }
    if (!block->halves) {
        if (!(block->halves = calloc(2, sizeof *block->halves)))
            return NO_OFFSET;
        block->halves[0].largest_free = block->halves[1].largest_free = span / 2;
    }
    size_t side =
        place == NO_OFFSET ? block->halves[0].largest_free < wanted_span : (place & span / 2) != 0;
    size_t offset = take(&block->halves[side], span / 2, wanted_span, size, place);
    update(block, span);
    return offset == NO_OFFSET ? offset : side * (span / 2) + offset;
}

/* The size that was asked for at offset; 0 if nothing is allocated there. */
static size_t size_at(const NativeMemory *memory, size_t offset)
{
    const NativeBlock *block = &memory->root;
    size_t span = memory->capacity;
    for (; block->halves; block = &block->halves[(offset & span) != 0])
        span /= 2;
    return offset < memory->capacity && offset % span == 0 ? block->size : 0;
}

static void give_back(NativeBlock *block, size_t span, size_t offset)
{
    if (block->halves) {
        give_back(&block->halves[(offset & span / 2) != 0], span / 2, offset);
        update(block, span);
    } else {
        *block = (NativeBlock){.largest_free = span};
    }
}

static char *allocate(Isolate *isolate, size_t size, size_t place)
{
    NativeMemory *memory = &isolate->resources.native_memory;
    if (size > memory->capacity ||
        !ledger_charge(isolate->resources.ledger, size + TREE_BYTES_PER_BLOCK))
        return NULL;
    size_t span = block_span(size);
    lock_acquire(&memory->lock);
    size_t offset = take(&memory->root, memory->capacity, span, size, place);
    if (offset != NO_OFFSET && offset + span > memory->extent) {
        if (commit_native_memory(isolate->heap, offset + span)) {
            memory->extent = offset + span;
        } else {
            give_back(&memory->root, memory->capacity, offset);
            offset = NO_OFFSET;
        }
    }
    lock_release(&memory->lock);
    if (offset != NO_OFFSET)
        return memory->start + offset;
    ledger_refund(isolate->resources.ledger, size + TREE_BYTES_PER_BLOCK);
    return NULL;
}

void *native_memory_resize(Thread *t, void *address, size_t size)
{
    NativeMemory *memory = &t->isolate->resources.native_memory;
    native_memory_make_room(t, size + TREE_BYTES_PER_BLOCK);
    if (!memory->capacity)
        return ledger_realloc(t->isolate->resources.ledger, address, size);
    if (!address)
        return allocate(t->isolate, MAX(size, 1), NO_OFFSET);

    lock_acquire(&memory->lock);
    size_t old_size = size_at(memory, (uintptr_t)address - (uintptr_t)memory->start);
    lock_release(&memory->lock);
    char *moved = old_size ? allocate(t->isolate, MAX(size, 1), NO_OFFSET) : NULL;
    if (moved) {
        memmove(moved, address, MIN(size, old_size));
        native_memory_free(t, address);
    }
    return moved;
}

/* On java, Unsafe may free what a library has got from malloc. */
static bool free_for_library(const Thread *t, void *address)
{
    bool may_be_librarys = isolate_has_native_code(t->isolate);
    if (may_be_librarys)
        free(address);
    return may_be_librarys;
}

bool native_memory_free(Thread *t, void *address)
{
    NativeMemory *memory = &t->isolate->resources.native_memory;
    if (!memory->capacity)
        return ledger_free(t->isolate->resources.ledger, address) || free_for_library(t, address);
    size_t offset = (uintptr_t)address - (uintptr_t)memory->start;
    if (offset >= memory->capacity)
        return false;
    lock_acquire(&memory->lock);
    size_t size = size_at(memory, offset);
    if (size >= RETURNED_BLOCK)
        madvise(address, block_span(size), MADV_DONTNEED);
    if (size)
        give_back(&memory->root, memory->capacity, offset);
    lock_release(&memory->lock);
    if (size)
        ledger_refund(t->isolate->resources.ledger, size + TREE_BYTES_PER_BLOCK);
    return size != 0;
}

bool native_memory_clear(const NativeMemory *memory, char *start, size_t size)
{
    if (size < CLEARED_BYTES || !memory->capacity ||
        !native_memory_holds(memory, (uintptr_t)start, size))
        return false;
    char *first = (char *)align_up((uintptr_t)start, PAGE_BYTES);
    size_t whole = (size_t)(start + size - first) / PAGE_BYTES * PAGE_BYTES;
    if (pages_resident_bytes(first, whole) > whole / 2 || madvise(first, whole, MADV_DONTNEED) != 0)
        return false;
    memset(start, 0, (size_t)(first - start));
    memset(first + whole, 0, (size_t)(start + size - (first + whole)));
    return true;
}

static void trim(const NativeBlock *block, size_t span, const char *start, const char *end)
{
    if (span < PAGE_BYTES || start >= end)
        return;
    if (block->halves) {
        trim(&block->halves[0], span / 2, start, end);
        trim(&block->halves[1], span / 2, start + span / 2, end);
    } else {
        pages_discard(start + block->size, MIN(start + span, end));
    }
}

size_t native_memory_trim(Isolate *isolate)
{
    NativeMemory *memory = &isolate->resources.native_memory;
    if (!memory->capacity)
        return 0;
    lock_acquire(&memory->lock);
    size_t extent = align_up(memory->extent, PAGE_BYTES);
    trim(&memory->root, memory->capacity, memory->start, memory->start + extent);
    lock_release(&memory->lock);
    return pages_resident_bytes(memory->start, extent);
}

static bool has_room(Isolate *isolate, size_t size)
{
    return ledger_allocated_bytes(isolate->resources.ledger) <=
               isolate->options->spec.limits.native_bytes - size &&
           budget_permits(isolate, size);
}

void native_memory_make_room(Thread *t, size_t size)
{
    Isolate *isolate = t->isolate;
    if (size > isolate->options->spec.limits.native_bytes || has_room(isolate, size))
        return;
    heap_collect(t);
    if (!budget_permits(isolate, size) && !shortage_await_relief(t))
        return;
    for (int64_t wait = NS_PER_MS; wait <= LONGEST_CLEANER_WAIT_NS && !has_room(isolate, size);
         wait *= 2)
        if (!thread_poll(t) || !thread_sleep(t, thread_wakeups(t), clock_after(wait, 1)))
            return;
}

typedef struct {
    void (*visit)(void *context, size_t offset, size_t size);
    void *context;
} BlockVisit;

static void visit_blocks(const NativeBlock *block, size_t span, size_t offset, BlockVisit visit)
{
    if (block->size)
        visit.visit(visit.context, offset, block->size);
    for (size_t side = 0; block->halves && side < 2; side++)
        visit_blocks(&block->halves[side], span / 2, offset + side * (span / 2), visit);
}

void native_memory_visit(const NativeMemory *memory,
                         void (*visit)(void *context, size_t offset, size_t size), void *context)
{
    visit_blocks(&memory->root, memory->capacity, 0, (BlockVisit){visit, context});
}

bool native_memory_retake(Isolate *isolate, size_t offset, size_t size)
{
    return offset < isolate->resources.native_memory.capacity && allocate(isolate, size, offset);
}
