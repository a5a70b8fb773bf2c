/* shelf.h: an allocator whose memory can be moved to disk, for classes and profiles.
 *
 * A shelf has two sides, each a Paged range. What it knows of free blocks is kept apart from them,
 * so that allocating and freeing read nothing from the disk. Its first blocks come from malloc, so
 * a small shelf takes no mapping; so do all once it is full, and all of a NULL shelf. Every
 * function is thread-safe unless it says otherwise. */
#ifndef VM_OS_SHELF_H
#define VM_OS_SHELF_H

#include "os/paged.h"

typedef struct Shelf Shelf;

typedef enum {
    SIDE_WARM, /* In memory while a program that uses the shelf is awake. */
    SIDE_COLD, /* Needed to load and link classes, and seldom after that. */
    SIDE_COUNT,
} Side;

/* The caller gets the first reference. NULL if nothing can be paged, or when out of memory. An
 * eager shelf takes nothing from malloc. Whoever has a block on a shelf must have a reference. */
Shelf *shelf_new(bool is_eager);
Shelf *shelf_retain(Shelf *shelf);
void shelf_release(Shelf *shelf);

/* Zeroed and aligned to 8 bytes; NULL when out of memory. */
void *shelf_alloc(Shelf *shelf, Side side, size_t size);

/* Lengthens a block in place, if that is possible, and returns the added part. Both sizes are
 * multiples of 8. The shelf's lock guards *size. */
void *shelf_extend(Shelf *shelf, void *block, size_t *size, size_t more);

void shelf_free(Shelf *shelf, void *block, size_t size);

/* Says that a class is being loaded from this block, whose neighbours will probably be next. */
void shelf_read_ahead(Shelf *shelf, const void *block);

/* Starts to read all of the warm side. */
void shelf_wake(Shelf *shelf);
uint32_t shelf_wakes(const Shelf *shelf); /* Counts those calls. */

bool shelf_is_mapped(const Shelf *shelf);
bool shelf_is_lost(const Shelf *shelf);

/* ---- For the thread that moves memory ---- */

/* That thread's own notes on a shelf; see host/shelving.c. */
typedef struct {
    uint32_t users; /* These three are counted anew in each round. */
    uint32_t busy_users;
    size_t awake_bytes;
    uint32_t wakes; /* As of that count. */
    bool has_new_sleeper;
    bool is_in_doubt; /* It may have lost its last user. */
    bool is_unused;   /* These two are as of the last round. */
    bool is_awake;
    size_t loaded_bytes;
    int64_t loaded_at;
    int64_t rests_until;
} ShelfNotes;

ShelfNotes *shelf_notes(Shelf *shelf);

/* Frees the shelves that have no reference left, and returns the first of those that have a
 * mapping. They stay valid until the next call. */
Shelf *shelves_reap(void);
Shelf *shelf_next(const Shelf *shelf);

size_t shelf_used_bytes(Shelf *shelf, Side side);
size_t shelf_resident_bytes(Shelf *shelf, Side side);

/* How much of the cold side has been allocated or read ahead since it was last moved out. */
size_t shelf_loaded_bytes(const Shelf *shelf);

bool shelf_has_files(const Shelf *shelf);

/* These return 0 or an error as in page_file.h. A shelf that cannot be read is given up. */
int shelf_move_out(Shelf *shelf, Side which);
int shelf_move_in(Shelf *shelf);

#endif
