/* backend.h: from a graph to machine code. generator.h says how it is done, and target.h
 * what that needs from a processor. */
#ifndef VM_JIT_BACKEND_BACKEND_H
#define VM_JIT_BACKEND_BACKEND_H

#include "jit/ir/ir.h"

/* The tables that describe the sites of one method; see code/compiled_method.h. */
typedef struct {
    LIST_OF(CodeSite) sites;
    LIST_OF(uint8_t) maps;
    LIST_OF(ValueLocation) locations;
    LIST_OF(uint64_t) constants;
    bool overflows; /* An index has not fitted in its field. */
} SiteTables;

/* All in the graph's arena. The code runs at any address that is a multiple of CODE_ALIGNMENT. */
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t frame_words;
    SiteTables tables;
} MachineCode;

/* Whether this processor has an instruction for an operation that Java does not require. */
bool backend_supports(IrOperation operation);

/* False if the method is too large. */
bool backend_generate(Graph *g, MachineCode *out);

#endif
