/* attach.h: loading an isolate and staying with it until it ends, as a shell does with a process.
 */
#ifndef SERVER_CLIENT_ATTACH_H
#define SERVER_CLIENT_ATTACH_H

#include "server/client/client.h"

typedef struct {
    const char *replaces; /* The name to declare it under; or NULL. */
    bool with_input;      /* It gets this process's standard input, once it uses its own. */
    bool with_output;     /* Its two streams go to ours, and it waits while they are full. */
    bool is_disposable;   /* It is unloaded if those cannot be written. Otherwise it runs on. */
} AttachOptions;

/* SIGINT or SIGTERM unloads the isolate, and a second one ends this process. Returns its last
 * record, or NULL after a message. *is_whole is false if input or output was lost on the way. */
json_t *attach(const Client *client, const json_t *spec, AttachOptions options, bool *is_whole);

#endif
