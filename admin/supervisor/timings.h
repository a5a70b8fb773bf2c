/* timings.h: carries class records from the VM to the store and the histograms. Event loop only. */
#ifndef ADMIN_SUPERVISOR_TIMINGS_H
#define ADMIN_SUPERVISOR_TIMINGS_H

#include "admin/supervisor/run.h"

/* Queues the new and changed records of a run that has a VM handle, and drops any beyond the run's
 * first max_records. False if there were none; the VM will then notify when the next one comes. */
bool timings_drain(Run *run, Store *store, Totals *totals, int64_t max_records);

/* After a drain: queues the times so far of the initialisers that are still running. */
void timings_note_open(Run *run, Store *store, int64_t max_records);

/* The templates whose classes this process has stored. A zeroed list is empty. */
typedef struct StoredTemplate StoredTemplate;

/* Sets the row's template_id, which is the id of the first run that used the template, and
 * queues the template's classes if this is that run. */
void timings_note_template(Run *run, uint64_t vm_template_id, StoredTemplate **known, Store *store);

void timings_free_templates(StoredTemplate *known);

#endif
