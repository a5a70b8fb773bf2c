/* transform.h: what agents' transformers mean for native methods. library_transform, in
 * runtime/library_agents.h, is the way to the transformers themselves. */
#ifndef VM_JDK_INSTRUMENT_TRANSFORM_H
#define VM_JDK_INSTRUMENT_TRANSFORM_H

#include "runtime/types.h"

/* The name by which a native method is to be bound if its own finds nothing. That is the name of
 * the method that wraps it, if transformers have put their prefixes before that; otherwise NULL.
 * Never collects. */
const char *transform_unprefixed_name(const Thread *t, const Method *native);

#endif
