/* library_agents.h: what the VM asks of java.lang.instrument. vm/jdk/instrument implements it. */
#ifndef VM_RUNTIME_LIBRARY_AGENTS_H
#define VM_RUNTIME_LIBRARY_AGENTS_H

#include "classfile/classfile.h"
#include "runtime/handle.h"

/* A class file on its way through the transformers of an isolate's agents. */
typedef struct {
    Handle loader;
    Handle domain;          /* Its slot may be NULL. */
    const char *name;       /* NULL if the loader has not said. */
    const Class *redefined; /* NULL if the class is being loaded. */
    bool is_retransformation;
    Bytes bytes; /* Outside the heap. New ones are scratch memory of the caller's scope. */

    bool is_changed;
    /* If a transformer that can retransform has changed the bytes, those that the first of them was
     * given; otherwise data is NULL. */
    Bytes basis;
    int64_t spent_ns; /* In the transformers, less any phases of other classes. */
} Transformation;

/* For an isolate that has diverged; see variants.h. Runs Java code and may collect. What a
 * transformer throws is dropped, as on java, so false means that the VM itself has failed. */
bool library_transform(Thread *t, Transformation *transformation);

/* The body of a thread that makes its isolate listen for tools that attach. */
void library_listen_for_tools(Thread *t, intptr_t unused);

/* Removes the socket of an isolate that has no threads left. */
void library_stop_listening_for_tools(const Isolate *isolate);

#endif
