/* manifest_load.h: finding or deriving the classes of a manifest. It needs no isolate. */
#ifndef VM_CLASSES_MANIFEST_LOAD_H
#define VM_CLASSES_MANIFEST_LOAD_H

#include "classes/manifest.h"

typedef struct ManifestLoad ManifestLoad;

/* `classes` is by number. Those that are already there are taken as they are. Whatever happens, the
 * caller becomes a user of each that is there in the end. New ones go on the shelf, which may be
 * NULL. `in` must outlast the load. NULL when out of memory. */
ManifestLoad *manifest_load_begin(InBytes in, const Class **classes, uint32_t count, Shelf *shelf);

/* Then two threads may do these at once. The first takes the manifest's files, in pieces of any
 * size. */
void manifest_load_files(ManifestLoad *load, const char *piece, size_t size);
void manifest_load_jdk(ManifestLoad *load);

/* For the first of those threads, once it has nothing left to do. */
void manifest_load_help(ManifestLoad *load);

bool manifest_load_is_done(const ManifestLoad *load);

void manifest_load_end(ManifestLoad *load);

void manifest_release(NumberedClasses numbered);

#endif
