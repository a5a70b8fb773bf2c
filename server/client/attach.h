/* attach.h: loading an isolate and staying with it until it ends, as a shell does with a process.
 */
#ifndef SERVER_CLIENT_ATTACH_H
#define SERVER_CLIENT_ATTACH_H

#include "server/client/client.h"

typedef struct {
    /* The name to declare the isolate under, replacing its holder; or NULL. */
    const char *replaces;
    /* The isolate gets this process's standard input, once it first uses its own. */
    bool with_input;
    /* The isolate's output goes to our two streams, and it waits while they are full. */
    bool with_output;
    /* The isolate is unloaded if our streams cannot be written. Otherwise it runs on. */
    bool is_disposable;
} AttachOptions;

/* SIGINT or SIGTERM unloads the isolate, and a second one ends this process. Returns the isolate's
 * last record, or NULL after printing an error. *is_whole is false if input or output was lost on
 * the way. */
json_t *attach(const Client *client, const json_t *spec, AttachOptions options, bool *is_whole);

#endif
