/* readiness.h: the option --wait-ready, which `load` and `restart` share. */
#ifndef SERVER_CLIENT_READINESS_H
#define SERVER_CLIENT_READINESS_H

#include "server/client/invocation.h"

#define WAIT_READY_OPTION                                                                     \
    {                                                                                         \
        "wait-ready",                                                                         \
            .help = "Wait until it is ready, and fail if it ends or its timeout passes first" \
    }

/* Makes a call that starts an isolate, and shows the answer. Returns the exit status. */
int readiness_call(const Invocation *invocation, const char *method, Resource resource,
                   const json_t *body);

#endif
