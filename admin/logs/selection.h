/* selection.h: whose output a reader wants. A zeroed selection takes all of it. */
#ifndef ADMIN_LOGS_SELECTION_H
#define ADMIN_LOGS_SELECTION_H

#include "admin/store/table.h"

#include <string.h>

/* At most one of name, id and first_id is set. */
typedef struct {
    const char *name; /* Every run that has had this name. Borrowed. */
    int64_t id;
    int64_t first_id; /* The runs of this program, from lowest_id on. */
    int64_t lowest_id;
    int stream; /* An AtollStream, or 0 for both. */
} LogSelection;

static inline bool selection_has_run(const LogSelection *selection, const RunRow *row)
{
    if (selection->name)
        return row->name && !strcmp(row->name, selection->name);
    if (selection->first_id)
        return row->first_id == selection->first_id && row->id >= selection->lowest_id;
    return !selection->id || row->id == selection->id;
}

/* Whether it may span any number of programs. */
static inline bool selection_is_wide(const LogSelection *selection)
{
    return !selection->id && !selection->first_id;
}

#endif
