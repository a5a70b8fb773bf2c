/* load_spec.h: turns the command line of `atoll load` into a spec.
 *
 * The operands are what would follow `java`. Their paths become absolute, since the server does
 * not share the client's working directory. */
#ifndef SERVER_CLIENT_LOAD_SPEC_H
#define SERVER_CLIENT_LOAD_SPEC_H

#include "server/client/invocation.h"

/* Returns a spec that the caller owns, or reports the mistake and returns NULL. */
json_t *load_spec(const Invocation *invocation);

#endif
