/* alias_library.h: a shared library, made in memory, that only gives names to this program's
 * functions.
 *
 * Once it is loaded, the dynamic linker takes it for any library of the same name that another
 * needs or opens, and finds its symbols from everywhere. */
#ifndef VM_OS_ALIAS_LIBRARY_H
#define VM_OS_ALIAS_LIBRARY_H

#include <stddef.h>

typedef struct {
    const char *name;
    void (*function)(void);
} Alias;

/* Every symbol has the given version. The library stays for good. Returns NULL, or why it could not
 * be loaded, which is valid until the thread next uses the dynamic linker. */
const char *alias_library_load(const char *name, const char *version, const Alias *aliases,
                               size_t count);

#endif
