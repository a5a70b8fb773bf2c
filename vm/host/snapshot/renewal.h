/* renewal.h: what each restored copy changes in its heap before it runs: addresses, the state
 * of random generators, and times that have passed. */
#ifndef VM_HOST_SNAPSHOT_RENEWAL_H
#define VM_HOST_SNAPSHOT_RENEWAL_H

#include "host/snapshot/draft.h"
#include "runtime/library_snapshots.h"

/* An offset is from the heap's base. To add one place twice does no harm. */
void renewal_add(const SnapshotDraft *draft, size_t offset, size_t size, Renewal renewal);
void renewal_add_address(const SnapshotDraft *draft, size_t offset, uint64_t address);

/* False if the kernel gives no random bytes. */
bool renewal_apply(const Thread *t, InBytes part, const AddressRanges *ranges);

#endif
