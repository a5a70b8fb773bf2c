/* memory.h: a snapshot's memory outside the heap, and the addresses that lead there.
 *
 * Copies share a process, so each has its native memory, streams of zlib and mapped files somewhere
 * else. Java keeps addresses in longs, which nothing marks. So every long that lies within one of
 * the isolate's *ranges* is taken for an address. Another number can hit one by chance, but that is
 * likely only among very many of that size. So a place that has both kinds cannot be captured. */
#ifndef VM_HOST_SNAPSHOT_MEMORY_H
#define VM_HOST_SNAPSHOT_MEMORY_H

#include "host/snapshot/files.h"
#include "interp/plain_frames.h"

struct AddressRange {
    uint64_t start;
    uint64_t size;
    uint64_t moved_to; /* Set by memory_restore. */
    uint64_t offset;   /* These two are for a mapped file. */
    uint32_t opening;
    uint8_t kind;
    bool is_writable;
};

/* Fills in the draft's ranges, and writes PART_MEMORY. */
bool memory_survey(SnapshotDraft *draft);

bool memory_is_address(const AddressRanges *ranges, uint64_t value);

/* What has been seen in one field, or in one other kind of place. */
typedef struct {
    bool has_address;
    bool has_lookalike;
} Sightings;

/* As memory_is_address. */
bool memory_sight(const AddressRanges *ranges, uint64_t value, Sightings *sightings);

static inline bool memory_is_in_doubt(Sightings sightings)
{
    return sightings.has_address && sightings.has_lookalike;
}

#define DOUBTFUL_NUMBER "it holds a number that may or may not be an address of native memory"

/* For an isolate that has its heap. The caller frees ranges->items, whatever happens. */
bool memory_restore(Thread *t, InBytes part, const FileList *files, AddressRanges *ranges,
                    Obstacle *obstacle);

/* What a value of the captured isolate stands for in the restored one. */
uint64_t memory_move(const AddressRanges *ranges, uint64_t value);

/* Visits the longs in a frame's slots that are addresses. Failure shows in PART_THREADS. */
typedef void AddressVisitor(void *context, uint32_t slot, uint64_t address);
void memory_find_in_frame(SnapshotDraft *draft, const PlainFrame *frame, AddressVisitor *visit,
                          void *context);

#endif
