/* fields.h: the fields of objects that are being captured.
 *
 * The VM needs these only for snapshots. So a JDK that lacks one still runs, and only sets the
 * scribe's obstacle. */
#ifndef VM_JDK_SNAPSHOT_FIELDS_H
#define VM_JDK_SNAPSHOT_FIELDS_H

#include "runtime/library_snapshots.h"
#include "runtime/object.h"

/* The place of an instance field that a class of the image declares. If there is none, one that may
 * be read and written to no effect, and that holds zero. */
void *fields_find(Scribe *scribe, Object *object, const char *name);

static inline Object *fields_get(Scribe *scribe, Object *object, const char *name)
{
    return object ? ref_decode(scribe->view, *(Ref *)fields_find(scribe, object, name)) : NULL;
}

/* These do nothing for NULL. The second is for all elements of an array. */
void fields_renew(Scribe *scribe, Object *object, const char *name, size_t size, Renewal renewal);
void fields_randomize(Scribe *scribe, const Object *array);

#endif
