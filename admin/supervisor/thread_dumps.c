#include "admin/supervisor/thread_dumps.h"

#include "admin/support/error.h"
#include "admin/support/thread_text.h"

#include <stdlib.h>

enum { PATIENCE_SECONDS = 2 };

/* The text is written in one piece, so that no other line of the log comes between. */
static void dump_isolate(Task *task)
{
    const Isolate *isolate = CONTAINER_OF(task, ThreadDumps, task)->isolate;
    const char *name = isolate->row.name ? isolate->row.name : "unnamed";
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_taken = false;
    if (out) {
        fprintf(out, "%s Full thread dump of isolate %s (%s):\n", timestamp_ago(0).text,
                isolate->id_text, name);
        is_taken = atoll_isolate_threads(isolate->vm, PATIENCE_SECONDS * NS_PER_SECOND,
                                         thread_text_print, out);
        fputc('\n', out);
        is_taken &= fclose(out) == 0;
    }
    if (is_taken)
        fwrite(text, 1, size, stderr);
    else
        log_line("no thread dump of isolate %s (%s): it is not running, or did not pause in %d s",
                 isolate->id_text, name, PATIENCE_SECONDS);
    free(text);
}

static void move_on(Task *task);

static void dump_next(ThreadDumps *dumps, Supervisor *supervisor, int64_t after_id)
{
    Isolate *next = TAILQ_FIRST(&supervisor->isolates);
    while (next && (next->row.id <= after_id || next->stage != STAGE_ALIVE))
        next = TAILQ_NEXT(next, link);
    dumps->isolate = next && next->row.id <= dumps->last_id ? next : NULL;
    if (dumps->isolate) {
        isolate_pin(next);
        dumps->task = (Task){.work = dump_isolate, .done = move_on};
        workers_submit(supervisor->workers, LANE_INSPECT, &dumps->task);
        return;
    }
    log_line("end of the thread dumps");
    if (dumps->is_wanted_again)
        thread_dumps_request(dumps, supervisor);
}

static void move_on(Task *task)
{
    ThreadDumps *dumps = CONTAINER_OF(task, ThreadDumps, task);
    Supervisor *supervisor = dumps->isolate->supervisor;
    int64_t id = dumps->isolate->row.id;
    isolate_unpin(dumps->isolate);
    dump_next(dumps, supervisor, id);
}

void thread_dumps_request(ThreadDumps *dumps, Supervisor *supervisor)
{
    dumps->is_wanted_again = dumps->isolate != NULL;
    if (dumps->isolate)
        return;
    for (const Isolate *each = TAILQ_FIRST(&supervisor->isolates); each;
         each = TAILQ_NEXT(each, link))
        dumps->last_id = each->row.id;
    log_line("dumping the threads of %lld isolates", (long long)supervisor_alive(supervisor));
    dump_next(dumps, supervisor, 0);
}
