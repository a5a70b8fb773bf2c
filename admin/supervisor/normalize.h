/* normalize.h: checks a spec as it was given, and makes a normal one (spec.h) of it. Any thread
 * may call. */
#ifndef ADMIN_SUPERVISOR_NORMALIZE_H
#define ADMIN_SUPERVISOR_NORMALIZE_H

#include "admin/jdks/choice.h"
#include "admin/supervisor/spec.h"

typedef struct {
    char field[256]; /* Its path, as in limits.threads; empty if no one field is at fault. */
    AtollError cause;
} SpecError;

/* Returns a new normal spec, or NULL. given is an object. Unless it names a release, one on the
 * menu must take its options. */
json_t *normalize_spec(json_t *given, const JdkMenu *menu, SpecError *error);

#endif
