#include "admin/supervisor/state.h"

void supervisor_notify(void *run_context)
{
    Run *run = run_context;
    if (!atomic_exchange(&run->has_news, true))
        workers_post(run->supervisor->workers, &run_retain(run)->news);
}
