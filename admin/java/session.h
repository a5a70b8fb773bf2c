/* session.h: one connection of `atoll java`, from its request to the end of its run. Event loop
 * only. */
#ifndef ADMIN_JAVA_SESSION_H
#define ADMIN_JAVA_SESSION_H

#include "admin/java/admission.h"
#include "admin/supervisor/state.h"

typedef struct {
    Supervisor *supervisor;
    Admission admission;
    LIST_HEAD(, CommandSession) open;
} CommandSessions;

/* Takes fd, which does not block. */
void session_open(CommandSessions *sessions, int fd);

/* For a server that has no run alive, and whose workers have finished. */
void sessions_close(CommandSessions *sessions);

#endif
