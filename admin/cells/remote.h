/* remote.h: those functions of vm/atoll.h that never wait, for an isolate in a cell. They work on
 * what the cell has last told of it. */
#ifndef ADMIN_CELLS_REMOTE_H
#define ADMIN_CELLS_REMOTE_H

#include "admin/cells/state.h"

/* The caller holds the lock. */
Remote *remote_start(CellHandle *cell, const AtollSpec *spec, void *context, AtollError *error);

void remote_stop(Remote *remote, int64_t grace_ns);
void remote_capture(Remote *remote);
void remote_signal(Remote *remote, int number);
void remote_pause(Remote *remote, bool is_paused);
void remote_release(Remote *remote);
void remote_status(Remote *remote, AtollStatus *status);

/* One thread at a time may call each of these. */
void remote_drain_output(Remote *remote, AtollOutputVisitor *visit, void *context);
bool remote_drain_listeners(Remote *remote, AtollListenerVisitor *visit, void *context);
bool remote_drain_records(Remote *remote, AtollRecordVisitor *visit,
                          AtollStacksVisitor *visit_stacks, void *context);

/* Each of these visits once what the cell has sent. */
void remote_open_records(Remote *remote, AtollRecordVisitor *visit, void *context);
void remote_template_classes(Remote *remote, AtollRecordVisitor *visit, void *context);

void remote_give_way(Remote *remote, bool gives_way);
void remote_direct_ports(Remote *remote, PortOrder what);
void remote_end_profile(Remote *remote, AtollProfileId id);

#endif
