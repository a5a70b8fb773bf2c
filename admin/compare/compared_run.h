/* compared_run.h: reads what a comparison needs of one run from the history. For a worker.
 *
 * Each function returns false if the database has failed or memory has run out. */
#ifndef ADMIN_COMPARE_COMPARED_RUN_H
#define ADMIN_COMPARE_COMPARED_RUN_H

#include "admin/compare/pairs.h"

#include <sqlite3.h>

/* How its start has gone. */
#define START_OUTCOMES(X)                                                        \
    X(STARTING, "starting")                                                      \
    X(READY, "ready")                                                            \
    X(FINISHED, "finished") /* It ended with status 0, and was never ready. */   \
    X(STOPPED, "stopped")   /* It failed or was stopped, and was never ready. */ \
    X(CUT, "cut")           /* It was not ready within its timeout, and runs on. */

#define AS_ENUM(name, text) OUTCOME_##name,
typedef enum { START_OUTCOMES(AS_ENUM) } StartOutcome;
#undef AS_ENUM

typedef struct {
    int64_t id;
    RunSide side;
    bool found;
    char *name;         /* May be NULL. The caller frees it. */
    int64_t startup_ns; /* To main, or ATOLL_NEVER. */
    StartOutcome outcome;
    int64_t start_ns;   /* From the request until that outcome, or until now. */
    int64_t launch_ns;  /* The part of it before the isolate began. */
    int64_t queued_ns;  /* The part of that in which it waited for the run that it replaced. */
    int64_t busy_ns;    /* At most this part of start_ns was spent on the processor. */
    int64_t stalled_ns; /* And this part in stalls, as far as is known. */
    int64_t disk_ns;    /* And this in short waits for files. */
    bool is_sampled;
    bool has_ready_rule;
    bool is_restored;
    int64_t records_dropped;
    int64_t classes;
    int64_t classes_ns;
} ComparedRun;

/* Whether its start has come to a natural end. */
static inline bool compared_run_is_whole(const ComparedRun *run)
{
    return run->outcome == OUTCOME_READY || run->outcome == OUTCOME_FINISHED;
}

/* Fills in the run that has that id, from its row. */
bool compared_run_read(ComparedRun *run, sqlite3 *db);

/* Adds its classes. field is the column that is shown. With any but self_ns, that is also what is
 * judged. */
bool compared_run_read_classes(ComparedRun *run, sqlite3 *db, const char *field, Pairs *classes);

/* Fills in the classes' earlier_ns from the runs that had this one's name before it. */
bool compared_run_read_earlier(const ComparedRun *run, sqlite3 *db, Pairs *classes);

#endif
