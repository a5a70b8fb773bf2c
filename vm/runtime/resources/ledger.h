/* ledger.h: what an isolate holds outside its heap, so that all of it goes when the isolate does.
 *
 * Descriptors are not listed, since the isolate's last thread closes its whole table.
 * All functions are thread-safe, and none collects or throws. */
#ifndef VM_RUNTIME_RESOURCES_LEDGER_H
#define VM_RUNTIME_RESOURCES_LEDGER_H

#include "runtime/types.h"

typedef struct Ledger Ledger;

/* Called on a host thread, after the isolate's last thread has ended. */
typedef void LedgerRelease(void *address, size_t size);

/* The isolate's limits.native_bytes and the budget bound what is allocated and charged. */
Ledger *ledger_new(Isolate *isolate);

/* Releases whatever is still listed. */
void ledger_destroy(Ledger *ledger);

uint64_t ledger_allocated_bytes(Ledger *ledger);

/* ledger_charge counts memory that was allocated elsewhere against the limit, and is false if it
 * does not fit. ledger_refund undoes a charge. */
bool ledger_charge(Ledger *ledger, size_t size);
void ledger_refund(Ledger *ledger, size_t size);

/* As ledger_charge, for what the VM needs to keep the program running. That may go 8 MiB past the
 * limit. */
bool ledger_overdraw(Ledger *ledger, size_t size);

/* Lists a resource for release at the isolate's end. address may be any value but NULL that is
 * unique among the resources with the same release function. False if out of memory. */
bool ledger_add(Ledger *ledger, void *address, size_t size, LedgerRelease *release);

/* Takes it off the list without releasing it. False if it was not listed with that function. */
bool ledger_remove(Ledger *ledger, void *address, LedgerRelease *release);

bool ledger_contains(Ledger *ledger, void *address, LedgerRelease *release);

/* Memory for the VM's own use; see native_memory.h for the program's. NULL when memory or the limit
 * runs out, or if address is neither NULL nor a live result. */
void *ledger_malloc(Ledger *ledger, size_t size);
void *ledger_realloc(Ledger *ledger, void *address, size_t size);

/* False, with nothing freed, if address is not a live result of ledger_malloc or ledger_realloc. */
bool ledger_free(Ledger *ledger, void *address);

/* Visits the results of ledger_malloc. False if something else of any size or consequence is
 * listed: all but what has ledger_forget as its release. */
bool ledger_visit_memory(Ledger *ledger, void (*visit)(void *context, void *address, size_t size),
                         void *context);

/* The release of what is listed only to be remembered. */
void ledger_forget(void *address, size_t size);

#endif
