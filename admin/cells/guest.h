/* guest.h: an isolate, in the server's process or in a cell.
 *
 * This is all that the rest of the server sees of one. Each function that has no comment is that of
 * vm/atoll.h with the like name, and has its contract. The difference is that what is known of an
 * isolate in a cell may lag: its state, output and listeners by a moment, its records by 200 ms,
 * and its figures by a second. guest_sync and cells_sync end that lag. */
#ifndef ADMIN_CELLS_GUEST_H
#define ADMIN_CELLS_GUEST_H

#include "admin/cells/cells.h"

#include <sys/types.h>

typedef struct Guest Guest;

/* Those that give the same lodging share a cell, unless spec->allow_jni is set: that gets one to
 * itself in any case. Waits for the disk. */
Guest *guest_start(Cells *cells, Lodging lodging, const AtollSpec *spec, void *context,
                   AtollError *error);

void guest_stop(Guest *guest, int64_t grace_ns);
void guest_give_way(Guest *guest, bool gives_way);
void guest_direct_ports(Guest *guest, PortOrder order);
void guest_signal(Guest *guest, int number);
void guest_capture(Guest *guest);
void guest_release(Guest *guest);
void guest_status(Guest *guest, AtollStatus *status);

/* Stops its process as job control would, or lets it go on. Does nothing unless it is alone in
 * that. guest_stop lets it go on too. */
void guest_pause(Guest *guest, bool is_paused);

/* The process that hosts it, the name of its cell or NULL, and its JDK. */
pid_t guest_pid(const Guest *guest);
const char *guest_cell(const Guest *guest);
const AtollJdk *guest_jdk(const Guest *guest);

/* For one whose status says that it has ended: that status's reason or, if it has gone down with
 * its cell, the signal and the stack. Valid until either is released. */
const char *guest_reason(const Guest *guest, const AtollStatus *status);

/* Waits, for a moment at most. */
void guest_sync(Guest *guest);

void guest_drain_output(Guest *guest, AtollOutputVisitor *visit, void *context);
bool guest_drain_listeners(Guest *guest, AtollListenerVisitor *visit, void *context);
bool guest_drain_records(Guest *guest, AtollRecordVisitor *visit, AtollStacksVisitor *visit_stacks,
                         void *context);
void guest_open_records(Guest *guest, AtollRecordVisitor *visit, void *context);

/* Call once for each template id. Cells do not send the classes of that template again. */
void guest_template_classes(Guest *guest, uint64_t template_id, AtollRecordVisitor *visit,
                            void *context);

void guest_name_stacks(Guest *guest);
AtollProfileId guest_profile_begin(Guest *guest);
char *guest_profile_read(Guest *guest, AtollProfileId id, int64_t patience_ns, size_t *size);
void guest_profile_end(Guest *guest, AtollProfileId id);

/* fd may be -1 if max_bytes is 0. ESRCH if its cell has ended or is silent. */
int guest_save_snapshot(Guest *guest, int fd, uint64_t max_bytes);

AtollHibernation guest_hibernate(Guest *guest, int64_t patience_ns, AtollError *error);
bool guest_collect(Guest *guest, int64_t patience_ns, AtollCollection *result);
bool guest_threads(Guest *guest, int64_t patience_ns, AtollThreadVisitor *visit, void *context);
bool guest_print_threads(Guest *guest, int64_t patience_ns, FILE *out);
bool guest_loaders(Guest *guest, int64_t patience_ns, AtollLoaderVisitor *visit, void *context);
bool guest_heap(Guest *guest, int64_t patience_ns, bool finds_retainers,
                const _Atomic bool *is_abandoned, AtollHeapVisitor *visit, void *context);
bool guest_dump_heap(Guest *guest, int64_t patience_ns, int fd, uint64_t max_bytes,
                     const _Atomic bool *is_abandoned, int *error);

#endif
