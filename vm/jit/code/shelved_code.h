/* shelved_code.h: machine code that has left the code cache while its isolates sleep; see
 * compiled_put_away. Code is the same at any address, so it can come back to another. */
#ifndef VM_JIT_CODE_SHELVED_CODE_H
#define VM_JIT_CODE_SHELVED_CODE_H

#include "jit/code/domain.h"

/* Makes MethodData.shelved the method's code again, if the code cache has room. */
void shelved_code_restore(Domain *domain, MethodData *data);

#endif
