/* errands.h: those functions of vm/atoll.h that wait, for an isolate in a cell. Each fails if the
 * isolate has ended, or if the cell has fallen silent and patience_ns is over. */
#ifndef ADMIN_CELLS_ERRANDS_H
#define ADMIN_CELLS_ERRANDS_H

#include "admin/cells/state.h"

bool errand_collect(Remote *remote, int64_t patience_ns, AtollCollection *result);
AtollHibernation errand_hibernate(Remote *remote, int64_t patience_ns, AtollError *error);
bool errand_threads(Remote *remote, int64_t patience_ns, AtollThreadVisitor *visit, void *context);
bool errand_print_threads(Remote *remote, int64_t patience_ns, FILE *out);
bool errand_loaders(Remote *remote, int64_t patience_ns, AtollLoaderVisitor *visit, void *context);
bool errand_heap(Remote *remote, int64_t patience_ns, bool finds_retainers,
                 const _Atomic bool *is_abandoned, AtollHeapVisitor *visit, void *context);
bool errand_dump_heap(Remote *remote, int64_t patience_ns, int fd, uint64_t max_bytes,
                      const _Atomic bool *is_abandoned, int *error);
int errand_save_snapshot(Remote *remote, int fd, uint64_t max_bytes);
void errand_name_stacks(Remote *remote);
AtollProfileId errand_begin_profile(Remote *remote);

/* Works after the end too, and then does not wait; but a profile is lost with a cell's crash. */
char *errand_read_profile(Remote *remote, AtollProfileId id, int64_t patience_ns, size_t *size);

#endif
