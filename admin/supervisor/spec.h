/* spec.h: what to run, as the JSON that the API takes.
 *
 * A normal spec has passed every check that needs no disk and has all of its fields, with the
 * defaults applied, so two that mean the same are equal. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_SPEC_H
#define ADMIN_SUPERVISOR_SPEC_H

#include "vm/atoll.h"

#include <jansson.h>

/* Reads back a normal spec that was stored as text. It has every field, since the migration that
 * comes with a new field adds it to the stored specs. NULL if out of memory. */
json_t *spec_parse(const char *text);

/* Whether text can name an isolate or an artifact: it must fit in a URL's segment or a file name.
 */
bool name_check(const char *text, AtollError *error);

/* Whether text has the form of an isolate's id. */
bool looks_like_id(const char *text);

typedef enum { RESTART_NEVER, RESTART_ON_FAILURE, RESTART_ALWAYS } RestartPolicy;

extern const char *const restart_policy_names[];

/* The policy of that name, or -1. name may be NULL. */
int restart_policy_named(const char *name);

RestartPolicy spec_restart_policy(const json_t *spec);

#define STOP_FIRST "stop-first"
#define START_FIRST "start-first"

/* Whether the run that it replaces is to serve until this one is ready. */
bool spec_starts_first(const json_t *spec);

bool spec_wants_snapshot(const json_t *spec);

/* The release that it names; or 0. */
int spec_jdk(const json_t *spec);

/* The list allow.NAME, or NULL unless the spec gives it. */
const json_t *spec_allowed_paths(const json_t *spec, const char *name);

/* Whether the spec lists the paths that its program may read or write. */
bool spec_is_confined(const json_t *spec);

/* Whether the program needs its own folder: as its default working directory or, if it is confined,
 * as its temp folder. For other programs the folder is only a home directory. */
bool spec_needs_folder(const json_t *spec);

/* The value of a field, or NULL if it is not a string. */
static inline const char *spec_text(const json_t *spec, const char *field)
{
    return json_string_value(json_object_get(spec, field));
}

#endif
