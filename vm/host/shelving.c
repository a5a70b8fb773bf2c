#include "host/shelving.h"

#include <sys/param.h>

#include "classes/cache.h"
#include "host/faults.h"
#include "host/hibernation.h"
#include "interp/compiled.h"
#include "os/clock.h"
#include "runtime/resources/rations.h"

/* How long after the last load a cold side goes: if its users are calm, and if one is busy. */
#define CALM_DELAY_NS (2 * NS_PER_SECOND)
#define BUSY_DELAY_NS (10 * NS_PER_SECOND)
/* A round ends after this long, since its counts go stale and pleas wait. */
#define SLICE_NS (500 * NS_PER_MS)
#define RETRY_NS (30 * NS_PER_SECOND)

enum {
    WORTHWHILE_BYTES = 256 << 10,
    OVERDUE_BYTES = 128 << 20, /* For a program that never stops loading. */
    AWAKE_SHARE_DIVISOR = 2,
};

static Shelf *first_shelf;
static int64_t counted_mappings;
static bool is_behind;

void shelving_note_sleep(Isolate *isolate)
{
    ShelfUse use;
    for (uint32_t i = 0; shelves_get(isolate, i, &use); i++)
        shelf_notes(use.shelf)->has_new_sleeper = true;
}

static bool is_cold_side_due(Shelf *shelf, int64_t now, int64_t delay_ns)
{
    const ShelfNotes *notes = shelf_notes(shelf);
    return notes->loaded_bytes >= WORTHWHILE_BYTES &&
           (now - notes->loaded_at >= delay_ns || notes->loaded_bytes >= OVERDUE_BYTES);
}

bool shelving_begin(bool has_lost_user)
{
    int64_t now = clock_now();
    bool has_work = is_behind;
    is_behind = false;
    int64_t mappings = 0;
    first_shelf = shelves_reap();
    for (Shelf *each = first_shelf; each; each = shelf_next(each)) {
        ShelfNotes *notes = shelf_notes(each);
        mappings += shelf_has_files(each) ? 2 * SIDE_COUNT : 1;
        size_t loaded = shelf_loaded_bytes(each);
        if (loaded != notes->loaded_bytes)
            notes->loaded_at = now;
        notes->loaded_bytes = loaded;
        notes->is_in_doubt |= has_lost_user;
        if (has_lost_user && shelf_has_files(each))
            notes->rests_until = MIN(notes->rests_until, now + NS_PER_SECOND);
        has_work |= now >= notes->rests_until &&
                    (notes->has_new_sleeper ||
                     (notes->is_in_doubt && (notes->is_awake || shelf_has_files(each))) ||
                     (!notes->is_unused && is_cold_side_due(each, now, CALM_DELAY_NS)));
        notes->is_unused &= notes->loaded_at != now;
        notes->users = notes->busy_users = 0;
        notes->awake_bytes = 0;
        notes->wakes = shelf_wakes(each);
    }
    rations_count_mappings(mappings - counted_mappings, 0);
    counted_mappings = mappings;
    return has_work;
}

void shelving_count(Isolate *isolate)
{
    ShelfUse use;
    for (uint32_t i = 0; shelves_get(isolate, i, &use); i++) {
        ShelfNotes *notes = shelf_notes(use.shelf);
        notes->users++;
        notes->busy_users += isolate->rest.vigil.is_in_burst;
        notes->awake_bytes += isolate->rest.is_hibernated ? 0 : use.bytes;
    }
}

static bool move_out(Shelf *shelf, Side side)
{
    if (!shelf_resident_bytes(shelf, side) || !faults_are_handled())
        return false;
    int error = shelf_move_out(shelf, side);
    if (error) {
        hibernation_note_failure(error, NULL, shelf_used_bytes(shelf, side));
        shelf_notes(shelf)->rests_until = clock_after(1, RETRY_NS);
        shelf_notes(shelf)->has_new_sleeper = true; /* So that the warm side is tried again. */
    }
    return !error;
}

/* What it holds is only kept for later runs, so it is dropped if memory is short. */
static void move_in(Shelf *shelf)
{
    if (budget_is_near()) {
        cache_shed(SIZE_MAX);
        compiled_shed();
    }
    if (faults_are_handled())
        shelf_move_in(shelf);
    /* An idle domain that names its classes would fail the next run that joins it. */
    if (shelf_is_lost(shelf))
        compiled_shed();
}

static bool tend(Shelf *shelf, int64_t now)
{
    ShelfNotes *notes = shelf_notes(shelf);
    bool has_new_sleeper = notes->has_new_sleeper;
    notes->has_new_sleeper = notes->is_in_doubt = false;
    notes->is_unused = !notes->users;
    if (notes->is_unused) {
        notes->is_awake = false;
        if (shelf_has_files(shelf))
            move_in(shelf);
        notes->is_in_doubt = shelf_has_files(shelf);
        notes->rests_until = notes->is_in_doubt ? now + CALM_DELAY_NS : 0;
        return false;
    }
    if (shelf_is_lost(shelf) || !page_files_are_allowed())
        return false;
    bool was_awake = notes->is_awake;
    notes->is_awake = notes->awake_bytes > shelf_used_bytes(shelf, SIDE_WARM) / AWAKE_SHARE_DIVISOR;
    bool is_asleep = !notes->is_awake && (has_new_sleeper || was_awake);
    bool is_cold_due =
        is_cold_side_due(shelf, now, notes->busy_users ? BUSY_DELAY_NS : CALM_DELAY_NS);
    bool has_moved = (is_asleep || is_cold_due) && move_out(shelf, SIDE_COLD);
    has_moved |= is_asleep && move_out(shelf, SIDE_WARM);
    if (is_asleep && notes->wakes != shelf_wakes(shelf)) {
        notes->is_awake = notes->is_in_doubt = true;
        shelf_wake(shelf); /* A user has woken meanwhile, and its reading ahead has been undone. */
    }
    return has_moved;
}

bool shelving_finish(void)
{
    int64_t start = clock_now();
    bool has_moved = false;
    Shelf *each = first_shelf;
    for (int64_t now = start; each && now - start < SLICE_NS; each = shelf_next(each)) {
        if (now >= shelf_notes(each)->rests_until)
            has_moved |= tend(each, now);
        now = clock_now();
    }
    is_behind = each != NULL;
    return has_moved;
}

bool shelving_is_behind(void)
{
    return is_behind;
}

void shelving_stress(Isolate *isolate, bool moves_in)
{
    ShelfUse use;
    for (uint32_t i = 0; shelves_get(isolate, i, &use); i++) {
        if (shelf_is_lost(use.shelf))
            continue;
        if (moves_in && shelf_has_files(use.shelf))
            shelf_move_in(use.shelf);
        for (Side side = 0; !moves_in && side < SIDE_COUNT; side++)
            move_out(use.shelf, side);
    }
}
