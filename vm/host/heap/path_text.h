/* path_text.h: the references that lead from a root to an object, in words.
 *
 * The words name classes, fields, methods and threads, and never a value. */
#ifndef VM_HOST_HEAP_PATH_TEXT_H
#define VM_HOST_HEAP_PATH_TEXT_H

#include "host/heap/graph.h"
#include "os/space.h"

/* referrers is as in retention.h. The middle of a long path is left out. The texts are put in
 * space, and false means that memory ran out. */
bool path_text_describe(const HeapGraph *graph, const uint32_t *referrers, uint32_t node,
                        Space *space, AtollStrings *steps);

#endif
