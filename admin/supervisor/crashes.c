#include "admin/supervisor/crashes.h"

#include "admin/supervisor/redact.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SHORTEST_PROBATION_NS (10 * NS_PER_SECOND)
#define LONGEST_PROBATION_NS (600 * NS_PER_SECOND)

/* One line without secrets, since a viewer may read it in a later run, whose spec can differ.
 * NULL if out of memory. */
static char *describe_crash(const Run *run)
{
    const RunRow *row = &run->row;
    json_t *spec = spec_parse(row->spec);
    char *said =
        redact_message(spec, row->reason ? row->reason : last_words_close(run->last_words));
    json_decref(spec);
    if (!said)
        return NULL;
    char *stacks = row->cell && row->reason ? strstr(said, "\nIsolate: ") : NULL;
    if (stacks)
        *stacks = '\0';
    for (char *at = said; *at; at++) {
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    }
    if (row->reason || row->exit_code == ATOLL_NEVER)
        return said;
    char *text = NULL;
    int code = (int)row->exit_code;
    int length = *said ? asprintf(&text, "%s (exit code %d)", said, code)
                       : asprintf(&text, "exit code %d, with nothing on standard error", code);
    free(said);
    return length < 0 ? NULL : text;
}

void crashes_note_end(Run *run, RunState state)
{
    RunRow *row = &run->row;
    bool has_crashed = !run->unloading && (state == STATE_FAILED || row->exit_code != 0);
    row->crashes = has_crashed ? row->crashes + 1 : 0;
    free(row->last_error);
    row->last_error = has_crashed ? describe_crash(run) : NULL;
    run->lasted_ns = clock_now_ns() - run->requested_ns;
    free(run->last_words);
    run->last_words = NULL;
}

/* A run of an earlier server has no lasted_ns, and its crashes are not held against this one. */
void crashes_inherit(Run *run, const Run *previous)
{
    if (!previous->lasted_ns)
        return;
    run->row.crashes = previous->row.crashes;
    run->row.last_error = previous->row.last_error ? strdup(previous->row.last_error) : NULL;
    run->probation_ns =
        MAX(SHORTEST_PROBATION_NS, MIN(2 * previous->lasted_ns, LONGEST_PROBATION_NS));
}
