/* records.h: an isolate's class records, until the host drains them. phases.h fills them in.
 *
 * A drained record leaves only its id, its state and the times that add up. What happens to the
 * class afterwards is drained as a change. All functions are thread-safe, and none touches the
 * heap. */
#ifndef VM_RUNTIME_TIMING_RECORDS_H
#define VM_RUNTIME_TIMING_RECORDS_H

#include "atoll.h"
#include "runtime/timing/timeline.h"

typedef struct Records Records;

Records *records_new(Isolate *isolate);
void records_destroy(Records *records);

/* A record in which nothing has happened. */
AtollClassRecord records_blank(void);

int64_t records_next_id(Records *records);

/* Keeps a copy of record, and returns its slot; 0 if out of memory. */
uint32_t records_add(Records *records, const AtollClassRecord *record);

/* Likewise for a record that will never change, and so needs no slot. */
void records_add_final(Records *records, const AtollClassRecord *record);

/* Locks the record in a slot for changes, until records_commit. Numbers and constants are simply
 * assigned; other strings go through records_text. NULL, and no lock, if the change is dropped. */
AtollClassRecord *records_edit(Records *records, uint32_t slot);
const char *records_text(Records *records, const char *text);
void records_commit(Records *records);

/* ATOLL_NEVER if it was lost when memory ran out. */
int64_t records_id(Records *records, uint32_t slot);

/* Marks a record as unloaded, and frees its slot. */
void records_retire(Records *records, uint32_t slot);

/* For a record's load_stack or init_stack: the caller's stack from this frame outwards, or
 * ATOLL_NEVER. The host gets its frames after records_settle_stacks, if not before. Both may wait
 * for a page, so no record may be locked. */
int64_t records_stack(Records *records, FrameIterator innermost);
void records_settle_stacks(Records *records);

/* These bracket an initialiser that t runs. The record gets its times after the second. */
void records_open_initializer(Records *records, uint32_t slot, const Thread *t, Moment start);
void records_close_initializer(Records *records, uint32_t slot);

/* See atoll_isolate_open_records. */
void records_visit_open(Records *records, AtollRecordVisitor *visit, void *context);

/* False if there was nothing, in which case the host is notified of the next change. */
bool records_drain(Records *records, AtollRecordVisitor *visit, AtollStacksVisitor *visit_stacks,
                   void *context);
uint64_t records_dropped(Records *records);

#endif
