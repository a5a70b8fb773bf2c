/* upcall_stubs.h: the addresses that C code calls in order to reach Java.
 *
 * They lie in memory that is mapped twice, so that no page can be both written and run. */
#ifndef VM_JDK_FOREIGN_UPCALL_STUBS_H
#define VM_JDK_FOREIGN_UPCALL_STUBS_H

#include "jdk/foreign/call_block.h"
#include "runtime/resources/ledger.h"

/* A stub that calls upcall_receive with the context, until it is freed or the ledger's isolate has
 * ended. NULL if there is no room. */
const UpcallStub *upcall_stub_new(Ledger *ledger, void *context);

/* Returns its context; NULL if the address is not that of one of the ledger's stubs. */
void *upcall_stub_free(Ledger *ledger, const UpcallStub *stub);

#endif
