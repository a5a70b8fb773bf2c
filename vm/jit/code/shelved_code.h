/* shelved_code.h: machine code that has left the code cache while its isolates sleep; see
 * compiled_put_away. Code is the same at any address, so it can come back to another.
 *
 * The domain is then *dormant*. What its isolates do in their sleep is interpreted without a
 * profile, which leaves all of the domain's pages on disk. */
#ifndef VM_JIT_CODE_SHELVED_CODE_H
#define VM_JIT_CODE_SHELVED_CODE_H

#include "jit/code/domain.h"

/* How many calls and back edges a thread of a dormant domain makes between its ticks. */
enum { DORMANT_INTERVAL = 256 };

/* For a tick. False unless the domain is dormant. It stops being so if the isolate is awake, or if
 * its isolates do enough in their sleep for compiled code to matter. */
bool shelved_code_stays(Domain *domain, const Isolate *isolate);

/* Makes MethodData.shelved the method's code again, if the code cache has room. */
void shelved_code_restore(Domain *domain, MethodData *data);

#endif
