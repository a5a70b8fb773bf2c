/* traefik_labels.h: reads the labels that start with `traefik.`, as Traefik reads Docker's. */
#ifndef ADMIN_DISCOVERY_TRAEFIK_LABELS_H
#define ADMIN_DISCOVERY_TRAEFIK_LABELS_H

#include "admin/discovery/target.h"

/* The labels as a tree of sections, in Traefik's spelling and with values of the right types, and
 * with `enable` if that is given. NULL if one is at fault, which the error then names. */
json_t *traefik_read_labels(json_t *labels, AtollError *error);

/* An object's member, which is added as an empty object if it is missing. NULL if object is, or if
 * out of memory. */
json_t *traefik_section(json_t *object, const char *name);

#endif
