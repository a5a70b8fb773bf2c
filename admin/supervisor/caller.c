#include "admin/supervisor/caller.h"

Guest *caller_start_guest(Caller *caller, Cells *cells, const char *cell, AtollSpec *spec,
                          void *context, AtollError *error)
{
    (void)caller;
    return guest_start(cells, cell, spec, context, error);
}

void caller_release(Caller *caller)
{
    (void)caller;
}
