/* offspring.h: starts the program's children as this process's own, and waits for them. */
#ifndef SERVER_JAVA_OFFSPRING_H
#define SERVER_JAVA_OFFSPRING_H

#include "base/caller_line.h"

/* For CALLER_SPAWN. Returns the answer. */
int32_t offspring_start(CallerRequest request, const int fds[SPAWN_FD_COUNT]);

/* For CALLER_WAIT. Takes the socket, and answers there now or later. */
void offspring_await(CallerRequest request, int socket);

/* Call after a SIGCHLD. */
void offspring_report(void);

#endif
