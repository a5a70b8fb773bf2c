/* account.h: dividing the time of a start among its causes.
 *
 * Each moment of the path (path.h) goes to one cause. Time in a class's phase is known exactly,
 * from its record, and goes to that class. The rest goes to methods, by the samples. A cause of
 * less than a fiftieth of the whole is added to its caller, or to a group of its kind. */
#ifndef ADMIN_PROFILE_ACCOUNT_H
#define ADMIN_PROFILE_ACCOUNT_H

#include "admin/profile/path.h"
#include "admin/profile/spans.h"

#define CAUSE_KINDS(X)                                                       \
    X(CAUSE_LAUNCH, "launch")   /* Before the isolate runs any Java code. */ \
    X(CAUSE_RESTORE, "restore") /* From a snapshot. */                       \
    X(CAUSE_LOAD, "load")                                                    \
    X(CAUSE_LINK, "link")                                                    \
    X(CAUSE_INIT, "init")                                                    \
    X(CAUSE_METHOD, "method")                                                \
    X(CAUSE_UNKNOWN, "unknown") /* No sample says what was done. */

#define AS_ENUM(name, text) name,
typedef enum { CAUSE_KINDS(AS_ENUM) CAUSE_KIND_COUNT } StartCauseKind;
#undef AS_ENUM

typedef struct {
    StartCauseKind kind;
    Activity activity;     /* Never ACTIVITY_CLASS. */
    const ClassSpan *span; /* One of these two is set, unless the cause is a group. */
    uint32_t method;
    uint32_t caller;  /* Set if a method is several causes, one for each of its main callers. */
    bool has_callees; /* The time includes that of the program's methods that this one calls. */
    bool is_open;     /* It was still going on at the end. */
    int64_t ns;
    int64_t count; /* How many classes or methods there are in it. */
    /* Where most of the time went. These are 0 and NULL for a group. */
    uint32_t stack;
    const ProfileThread *thread;
} StartCause;

typedef struct {
    StartPath path;
    StartCause *causes; /* Largest first. They add up to the profile's end_ns. */
    size_t cause_count;
    /* For each method of the profile, the time in which it was the innermost that is not the JDK's.
     * It leaves out loading, linking, collection and waiting for a turn. */
    int64_t *method_ns;
    int64_t off_cpu_ns; /* How much of the running time was not on a processor. */
} StartAccount;

/* What came before a run's own code, as times from its request. */
typedef struct {
    int64_t queued_ns; /* Until then it waited for the run that it replaces. */
    int64_t launch_ns;
    int64_t resumed_ns; /* 0 unless it was being restored from launch_ns until then. */
} StartPrelude;

/* It points into profile and spans. False when out of memory; free it in either case. */
bool account_make(StartAccount *account, const Profile *profile, const ClassSpans *spans,
                  PathEnd end, StartPrelude prelude);
void account_free(StartAccount *account);

#endif
