/* Blocks are taken from the top of a side, so those of one class and of one start lie together. A
 * bitmap marks what has been freed, and costs no memory until something is. Once enough has been, a
 * sweep moves through the holes, and fills each before it goes on to the next. */
#include "os/shelf.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/bitmap.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/sparse.h"

#define SIDE_BYTES ((size_t)512 << 20)

enum {
    GRANULE = 8,
    BYTES_PER_WORD = GRANULE * BITMAP_WORD_BITS,
    MALLOC_BYTES = 64 << 10,
    COMMIT_STEP = 256 << 10,
    SWEEP_DIVISOR = 8, /* A sweep starts when this part of a side has been freed since the last. */
    HOLES_TRIED = 8,
    READ_AHEAD_BYTES = 1 << 20,
    READ_AHEAD_STEPS = SIDE_BYTES / READ_AHEAD_BYTES,
};

/* Its offsets are in bytes. */
typedef struct {
    Paged paged;
    uint64_t *is_free; /* A bit for each granule below top. */
    size_t top;
    size_t committed;
    size_t used;
    size_t freed; /* Since the last sweep began. */
    size_t sweep; /* Where it has got to. */
    size_t sweep_end;
    size_t misfit; /* No hole has been found for a block of this size. */
    _Atomic size_t loaded;
    _Atomic uint64_t was_read_ahead[READ_AHEAD_STEPS / BITMAP_WORD_BITS];
} ShelfSide;

struct Shelf {
    _Atomic uint32_t references; /* The list of mapped shelves has one. */
    _Atomic uint32_t wakes;
    pthread_mutex_t lock;
    size_t malloc_left;
    Sparse range;
    _Atomic size_t capacity; /* Of each side; 0 until the range is mapped. */
    ShelfSide sides[SIDE_COUNT];
    Shelf *next;
    ShelfNotes notes;
};

static Shelf *_Atomic arrivals;
static Shelf *mapped; /* Belongs to the thread that moves memory. */

Shelf *shelf_new(bool is_eager)
{
    Shelf *shelf = page_files_are_enabled() ? calloc(1, sizeof *shelf) : NULL;
    if (!shelf)
        return NULL;
    shelf->references = 1;
    shelf->malloc_left = is_eager ? 0 : MALLOC_BYTES;
    pthread_mutex_init(&shelf->lock, NULL);
    return shelf;
}

Shelf *shelf_retain(Shelf *shelf)
{
    if (shelf)
        shelf->references++;
    return shelf;
}

void shelf_release(Shelf *shelf)
{
    if (!shelf || --shelf->references)
        return;
    pthread_mutex_destroy(&shelf->lock);
    free(shelf);
}

static ShelfSide *side_of(Shelf *shelf, const void *block)
{
    size_t capacity = shelf ? shelf->capacity : 0;
    size_t offset = capacity ? (uintptr_t)block - (uintptr_t)shelf->range.start : 0;
    return offset < SIDE_COUNT * capacity ? &shelf->sides[offset / capacity] : NULL;
}

/* Defined only under LeakSanitizer. NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void __lsan_register_root_region(const void *start, size_t size);
__attribute__((weak)) void __lsan_unregister_root_region(const void *start, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Blocks on a side point to blocks from malloc, which the sanitizer would take for leaks. */
static void set_committed(ShelfSide *side, size_t size)
{
    if (__lsan_unregister_root_region && side->committed)
        __lsan_unregister_root_region(side->paged.start, side->committed);
    if (__lsan_register_root_region && size)
        __lsan_register_root_region(side->paged.start, size);
    side->committed = size;
}

/* The functions from here to shelf_alloc need the lock. */

static bool map(Shelf *shelf)
{
    size_t capacity = allowance_reservation(SIDE_BYTES);
    size_t bitmap_bytes = capacity / BYTES_PER_WORD * sizeof(uint64_t);
    if (!sparse_map(&shelf->range, SIDE_COUNT * (capacity + bitmap_bytes))) {
        shelf->malloc_left = MALLOC_BYTES;
        return false;
    }
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        shelf->sides[i].paged.start = shelf->range.start + i * capacity;
        shelf->sides[i].is_free =
            (uint64_t *)(shelf->range.start + SIDE_COUNT * capacity + i * bitmap_bytes);
    }
    shelf->capacity = capacity;
    shelf_retain(shelf)->next = arrivals;
    while (!atomic_compare_exchange_weak(&arrivals, &shelf->next, shelf))
        continue;
    return true;
}

static void mark(ShelfSide *side, size_t offset, size_t size, bool is_free)
{
    bitmap_fill(side->is_free, offset / GRANULE, (offset + size) / GRANULE, is_free);
}

/* The first offset in [from, end) that is free, or that is not; end if there is none. */
static size_t find(const ShelfSide *side, size_t from, size_t end, bool is_free)
{
    return MIN(bitmap_find(side->is_free, from / GRANULE, howmany(end, GRANULE), is_free) * GRANULE,
               end);
}

/* Takes the bytes at an offset, if they are free or at the top. */
static char *take_at(const Shelf *shelf, ShelfSide *side, size_t offset, size_t size)
{
    size_t end = offset + size;
    if (size > shelf->capacity - offset)
        return NULL;
    if (offset < side->top) {
        if (end > side->top || find(side, offset, end, false) < end)
            return NULL;
        mark(side, offset, size, false);
    } else if (end > side->committed) {
        size_t more = MIN(roundup(end, COMMIT_STEP), shelf->capacity) - side->committed;
        if (!sparse_commit(&shelf->range, side->paged.start + side->committed, more) ||
            !sparse_commit(&shelf->range, side->is_free + side->committed / BYTES_PER_WORD,
                           more / BYTES_PER_WORD * sizeof(uint64_t)))
            return NULL;
        set_committed(side, side->committed + more);
    }
    side->top = MAX(side->top, end);
    side->used += size;
    side->loaded += size;
    return side->paged.start + offset;
}

static void begin_sweep(ShelfSide *side)
{
    side->sweep = 0;
    side->sweep_end = side->top;
}

static char *take_hole(const Shelf *shelf, ShelfSide *side, size_t size, size_t tries)
{
    while (tries--) {
        side->sweep = find(side, side->sweep, side->sweep_end, true);
        if (side->sweep == side->sweep_end)
            break;
        char *block = take_at(shelf, side, side->sweep, size);
        if (block)
            return block;
        side->sweep = find(side, side->sweep, side->sweep_end, false);
    }
    return NULL;
}

static char *take_any_hole(const Shelf *shelf, ShelfSide *side, size_t size)
{
    char *block = take_hole(shelf, side, size, SIZE_MAX);
    if (block)
        return block;
    begin_sweep(side);
    if ((block = take_hole(shelf, side, size, SIZE_MAX)))
        return block;
    side->misfit = size;
    begin_sweep(side);
    return NULL;
}

/* The top never comes down, so a side that is half empty grows only if no hole will do. */
static char *take(const Shelf *shelf, ShelfSide *side, size_t size)
{
    if (side->sweep == side->sweep_end && side->freed > side->top / SWEEP_DIVISOR) {
        side->freed = 0;
        side->misfit = SIZE_MAX;
        begin_sweep(side);
    }
    char *block = side->used < side->top / 2 && size < side->misfit
                      ? take_any_hole(shelf, side, size)
                      : take_hole(shelf, side, size, HOLES_TRIED);
    return block ? block : take_at(shelf, side, side->top, size);
}

void *shelf_alloc(Shelf *shelf, Side side, size_t size)
{
    char *block = NULL;
    size = roundup(MAX(size, 1), GRANULE);
    if (shelf && !shelf_is_lost(shelf)) {
        lock_acquire(&shelf->lock);
        if (shelf->malloc_left)
            shelf->malloc_left -= MIN(size, shelf->malloc_left);
        else if (shelf->capacity || map(shelf))
            block = take(shelf, &shelf->sides[side], size);
        lock_release(&shelf->lock);
    }
    return block ? memset(block, 0, size) : calloc(1, size);
}

void *shelf_extend(Shelf *shelf, void *block, size_t *size, size_t more)
{
    ShelfSide *side = side_of(shelf, block);
    if (!side)
        return NULL;
    lock_acquire(&shelf->lock);
    size_t end = (size_t)((char *)block - side->paged.start) + *size;
    char *added = take_at(shelf, side, end, more);
    if (added)
        *size += more;
    lock_release(&shelf->lock);
    return added ? memset(added, 0, more) : NULL;
}

/* Gives back the pages that a part touches, as far as they are wholly free. Needs the lock. */
static void give_back_pages(const ShelfSide *side, size_t offset, size_t end)
{
    offset -= offset % PAGE_BYTES;
    end = MIN(roundup(end, PAGE_BYTES), side->top);
    while ((offset = roundup(find(side, offset, end, true), PAGE_BYTES)) < end) {
        size_t taken = find(side, offset, end, false);
        pages_discard(side->paged.start + offset, side->paged.start + taken);
        offset = taken;
    }
}

void shelf_free(Shelf *shelf, void *block, size_t size)
{
    ShelfSide *side = side_of(shelf, block);
    if (!side) {
        free(block);
        return;
    }
    size = roundup(MAX(size, 1), GRANULE);
    size_t offset = (size_t)((char *)block - side->paged.start);
    lock_acquire(&shelf->lock);
    mark(side, offset, size, true);
    side->used -= size;
    side->freed += size;
    give_back_pages(side, offset, offset + size);
    lock_release(&shelf->lock);
}

void shelf_read_ahead(Shelf *shelf, const void *block)
{
    ShelfSide *side = side_of(shelf, block);
    size_t first = side ? (size_t)((const char *)block - side->paged.start) / READ_AHEAD_BYTES : 0;
    for (size_t i = first; side && i <= first + 1 && i * READ_AHEAD_BYTES < side->paged.size; i++) {
        _Atomic uint64_t *word = &side->was_read_ahead[i / BITMAP_WORD_BITS];
        uint64_t bit = UINT64_C(1) << i % BITMAP_WORD_BITS;
        if (*word & bit || atomic_fetch_or(word, bit) & bit)
            continue;
        paged_read_ahead(&side->paged, i * READ_AHEAD_BYTES, READ_AHEAD_BYTES);
        side->loaded += READ_AHEAD_BYTES;
    }
}

void shelf_wake(Shelf *shelf)
{
    if (!shelf)
        return;
    const Paged *warm = &shelf->sides[SIDE_WARM].paged;
    shelf->wakes++;
    for (size_t offset = 0; offset < warm->size; offset += READ_AHEAD_BYTES)
        shelf_read_ahead(shelf, warm->start + offset);
}

uint32_t shelf_wakes(const Shelf *shelf)
{
    return shelf->wakes;
}

bool shelf_is_mapped(const Shelf *shelf)
{
    return shelf && shelf->capacity;
}

bool shelf_is_lost(const Shelf *shelf)
{
    return shelf &&
           (shelf->sides[SIDE_WARM].paged.is_lost || shelf->sides[SIDE_COLD].paged.is_lost);
}

ShelfNotes *shelf_notes(Shelf *shelf)
{
    return &shelf->notes;
}

Shelf *shelves_reap(void)
{
    for (Shelf *each = atomic_exchange(&arrivals, NULL), *next = NULL; each; each = next) {
        next = each->next;
        each->next = mapped;
        mapped = each;
    }
    for (Shelf **place = &mapped, *each = NULL; (each = *place);) {
        if (each->references > 1) {
            place = &each->next;
            continue;
        }
        *place = each->next;
        for (size_t i = 0; i < SIDE_COUNT; i++) {
            set_committed(&each->sides[i], 0);
            paged_close(&each->sides[i].paged);
        }
        sparse_unmap(&each->range);
        shelf_release(each);
    }
    return mapped;
}

Shelf *shelf_next(const Shelf *shelf)
{
    return shelf->next;
}

size_t shelf_used_bytes(Shelf *shelf, Side side)
{
    lock_acquire(&shelf->lock);
    size_t used = shelf->sides[side].used;
    lock_release(&shelf->lock);
    return used;
}

static size_t top_of(Shelf *shelf, Side side)
{
    lock_acquire(&shelf->lock);
    size_t top = shelf->sides[side].top;
    lock_release(&shelf->lock);
    return top;
}

size_t shelf_resident_bytes(Shelf *shelf, Side side)
{
    size_t top = top_of(shelf, side); /* While that is 0, another thread may be mapping it. */
    return top ? pages_resident_bytes(shelf->sides[side].paged.start, top) : 0;
}

size_t shelf_loaded_bytes(const Shelf *shelf)
{
    return shelf->sides[SIDE_COLD].loaded;
}

bool shelf_has_files(const Shelf *shelf)
{
    return shelf->sides[SIDE_WARM].paged.size || shelf->sides[SIDE_COLD].paged.size;
}

int shelf_move_out(Shelf *shelf, Side which)
{
    ShelfSide *side = &shelf->sides[which];
    int error = paged_move_out(&side->paged, top_of(shelf, which), NULL);
    if (!error)
        side->loaded = 0;
    for (size_t i = 0; i < READ_AHEAD_STEPS / BITMAP_WORD_BITS; i++)
        side->was_read_ahead[i] = 0;
    return error;
}

int shelf_move_in(Shelf *shelf)
{
    int error = 0;
    for (ShelfSide *side = shelf->sides; !error && side < shelf->sides + SIDE_COUNT; side++) {
        error = paged_move_in(&side->paged, NULL);
        lock_acquire(&shelf->lock);
        give_back_pages(side, 0, side->top);
        side->loaded = side->used;
        lock_release(&shelf->lock);
    }
    for (size_t i = 0; shelf_is_lost(shelf) && i < SIDE_COUNT; i++)
        paged_abandon(&shelf->sides[i].paged);
    return error;
}
