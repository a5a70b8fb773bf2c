/* private_library.h: loads a copy of a shared library, which has static variables of its own.
 *
 * The libraries that it depends on are shared with the whole process, as usual. */
#ifndef VM_OS_PRIVATE_LIBRARY_H
#define VM_OS_PRIVATE_LIBRARY_H

#include <stdbool.h>

typedef struct {
    void *handle; /* For dlsym and dlclose; NULL if loading failed. */
    /* The library can start threads or install handlers, so its code may run at any time and it
     * must never be closed. */
    bool must_stay;
    char error[256];
} PrivateLibrary;

PrivateLibrary private_library_open(const char *path);

#endif
