/* pure_library.h: maps a shared library only to call its self-contained functions.
 *
 * dlopen would also load the libraries that it depends on. This loads nothing else and runs no
 * constructor: an import that the process cannot already supply is left null. */
#ifndef VM_OS_PURE_LIBRARY_H
#define VM_OS_PURE_LIBRARY_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *base;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
} PureLibrary;

/* The file is trusted, and stays mapped for good. Sets errno on failure. */
bool pure_library_map(PureLibrary *library, const char *path);

/* NULL if the library does not define it. */
void *pure_library_find(const PureLibrary *library, const char *name);

#endif
