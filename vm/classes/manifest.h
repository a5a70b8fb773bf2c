/* manifest.h: the classes of a snapshot, in a form that any process of one build and JDK can make
 * them from.
 *
 * Ids and addresses differ between processes, so a snapshot knows a class by its *number*: its
 * place in the manifest, from 1. A class comes after those that it is made from. None of these
 * functions collects or throws. */
#ifndef VM_CLASSES_MANIFEST_H
#define VM_CLASSES_MANIFEST_H

#include "base/in_bytes.h"
#include "runtime/class.h"

typedef struct {
    OutBytes *out;
    OutBytes *files;   /* Those that are not in the JDK's image. */
    uint32_t *numbers; /* By id. */
    uint32_t id_limit;
    uint32_t count;
} Manifest;

/* For a paused isolate. Whether all this has worked shows in the two outputs. */
void manifest_open(Manifest *manifest, OutBytes *out, OutBytes *files);
void manifest_close(Manifest *manifest);

/* Adds the class if need be. */
uint32_t manifest_number(Manifest *manifest, const Class *cls);

/* 0 unless the class with that id has been added. */
static inline uint32_t manifest_peek(const Manifest *manifest, uint32_t id)
{
    return manifest->numbers && id < manifest->id_limit ? manifest->numbers[id] : 0;
}

/* The numbers of a snapshot, in the process that has loaded it. */
typedef struct {
    const Class *const *classes;
    uint32_t count;
} NumberedClasses;

#endif
