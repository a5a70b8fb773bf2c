/* place.h: a folder or jar of a program's code, as the program is about to see it.
 *
 * What is missing or damaged counts as absent here, and is left for the VM to report. Any thread
 * may call. Waits for the disk. */
#ifndef ADMIN_JDKS_PLACE_H
#define ADMIN_JDKS_PLACE_H

#include "admin/jdks/releases.h"
#include "admin/support/data_dir.h"
#include "admin/support/jar.h"

typedef struct {
    const AtollSpec *spec; /* For its cwd, and the host_dir and copies among its files. */
    int64_t allowance;     /* For jar_open. */
} CodeView;

typedef struct {
    CodeView *view;
    Path path;        /* Its real one. */
    const char *copy; /* What is read in its place; or NULL. */
    JarFile *jar;     /* NULL for a folder. */
    char *manifest;   /* Once it has been asked for. */
} CodePlace;

/* Where a path in the spec leads. */
Path view_locate(const CodeView *view, const char *name);

/* At most the first max_bytes of a plain file, followed by a NUL, for free; or NULL. */
char *view_read(const CodeView *view, const char *name, size_t max_bytes);

/* Close it only if this succeeds. */
bool place_open(CodePlace *place, CodeView *view, const char *name);
void place_close(CodePlace *place);

/* A main attribute of its manifest, for free; or NULL. */
char *place_attribute(CodePlace *place, const char *name);

/* The releases that can load the class with that name, which may have dots, from the folder within
 * the place that `prefix` names. 0 if there is no such class. */
ReleaseSet place_class(CodePlace *place, const char *prefix, const char *name);

/* The same for some class below that folder of a jar. */
ReleaseSet place_any_class(CodePlace *place, const char *prefix);

#endif
