/* redact.h: a spec, and what is said about it, without its secrets. Any thread may call.
 *
 * The secrets are the values of env, properties, args and stdin, and any text that an option
 * carries for the program, a command or an agent. For an isolate's output, see echoes.h. */
#ifndef ADMIN_SUPERVISOR_REDACT_H
#define ADMIN_SUPERVISOR_REDACT_H

#include <jansson.h>
#include <stdbool.h>

/* Changes a normal spec. False if out of memory. */
bool redact_spec(json_t *spec);

/* A redacted copy of a message from the VM, such as why it refused a spec or why a run failed. Such
 * a message may quote the output or one of the options. NULL if out of memory. */
char *redact_message(const json_t *spec, const char *message);

#endif
