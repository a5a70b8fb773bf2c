#include "host/snapshot/draft.h"

#include "base/vector.h"

uint32_t draft_add_opening(SnapshotDraft *draft, OpenedFile opening)
{
    opening.hint = opening.hint ? strdup(opening.hint) : NULL;
    if (VECTOR_RESERVE(draft->openings, draft->opening_capacity, draft->opening_count + 1)) {
        draft->openings[draft->opening_count] = opening;
        return draft->opening_count++;
    }
    free(opening.hint);
    draft_part(draft, PART_FILES)->has_failed = true;
    return 0;
}

void draft_dispose(SnapshotDraft *draft)
{
    for (uint32_t i = 0; i < draft->opening_count; i++)
        free(draft->openings[i].hint);
    free(draft->openings);
    free(draft->ranges.items);
    manifest_close(&draft->manifest);
}
