#include "admin/supervisor/thread_dumps.h"

#include "admin/support/error.h"

#include <stdlib.h>

enum { PATIENCE_SECONDS = 2 };

/* The text is written in one piece, so that no other line of the log comes between. */
static void dump_run(WorkerTask *task)
{
    const Run *run = CONTAINER_OF(task, ThreadDumps, task)->run;
    const char *name = run->row.name ? run->row.name : "unnamed";
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_taken = false;
    if (out) {
        fprintf(out, "%s Full thread dump of isolate %s (%s):\n", timestamp_ago(0).text,
                run->id_text, name);
        is_taken = guest_print_threads(run->guest, PATIENCE_SECONDS * NS_PER_SECOND, out);
        is_taken &= fclose(out) == 0;
    }
    if (is_taken)
        fwrite(text, 1, size, stderr);
    else
        log_line("no thread dump of isolate %s (%s): it is not running, or did not pause in %d s",
                 run->id_text, name, PATIENCE_SECONDS);
    free(text);
}

static void move_on(WorkerTask *task);

static void dump_next(ThreadDumps *dumps, Supervisor *supervisor, int64_t after_id)
{
    Run *next = TAILQ_FIRST(&supervisor->runs);
    while (next && (next->row.id <= after_id || next->stage != STAGE_ALIVE))
        next = TAILQ_NEXT(next, link);
    dumps->run = next && next->row.id <= dumps->last_id ? next : NULL;
    if (dumps->run) {
        run_pin(next);
        dumps->task = (WorkerTask){.work = dump_run, .done = move_on};
        workers_submit(supervisor->workers, LANE_INSPECT, &dumps->task);
        return;
    }
    log_line("end of the thread dumps");
    if (dumps->is_wanted_again)
        thread_dumps_request(dumps, supervisor);
}

static void move_on(WorkerTask *task)
{
    ThreadDumps *dumps = CONTAINER_OF(task, ThreadDumps, task);
    Supervisor *supervisor = dumps->run->supervisor;
    int64_t id = dumps->run->row.id;
    run_unpin(dumps->run);
    dump_next(dumps, supervisor, id);
}

void thread_dumps_request(ThreadDumps *dumps, Supervisor *supervisor)
{
    dumps->is_wanted_again = dumps->run != NULL;
    if (dumps->run)
        return;
    for (const Run *each = TAILQ_FIRST(&supervisor->runs); each; each = TAILQ_NEXT(each, link))
        dumps->last_id = each->row.id;
    log_line("dumping the threads of %lld isolates", (long long)supervisor_alive(supervisor));
    dump_next(dumps, supervisor, 0);
}
