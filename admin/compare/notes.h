/* notes.h: says in words what a comparison has allowed for or left out. */
#ifndef ADMIN_COMPARE_NOTES_H
#define ADMIN_COMPARE_NOTES_H

#include "admin/compare/comparison.h"

#include <jansson.h>

/* A new array of sentences about a comparison that has been judged, or NULL if out of memory. */
json_t *comparison_notes(const Comparison *comparison);

#endif
