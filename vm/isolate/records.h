/* records.h: an isolate's class records, until the host drains them. phases.h fills them in.
 *
 * All functions are thread-safe, and none touches the heap. */
#ifndef VM_ISOLATE_RECORDS_H
#define VM_ISOLATE_RECORDS_H

#include "atoll.h"
#include "runtime/types.h"

typedef struct Records Records;

/* Unless the host drains them, records are forgotten when their class unloads. */
Records *records_new(bool is_drained);
void records_destroy(Records *records);

/* A record in which nothing has happened. */
AtollClassRecord records_blank(void);

int64_t records_next_id(Records *records);

/* Keeps a copy of record, and returns its slot; 0 if it had to be dropped. */
uint32_t records_add(Records *records, const AtollClassRecord *record);

/* Locks the record in a slot for changes, until records_commit. Numbers and constants are simply
 * assigned; other strings go through records_set_text. */
AtollClassRecord *records_edit(Records *records, uint32_t slot);
void records_set_text(Records *records, const char **member, const char *text);
void records_commit(Records *records);

int64_t records_id(Records *records, uint32_t slot);

/* Marks a record as unloaded, and frees its slot. */
void records_retire(Records *records, uint32_t slot);

void records_drain(Records *records, AtollRecordVisitor *visit, void *context);
uint64_t records_dropped(Records *records);

#endif
