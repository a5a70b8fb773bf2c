#include "admin/profile/account.h"
#include "base/vector.h"

#include <stdlib.h>
#include <sys/param.h>

enum { PARTS_IN_WHOLE = 50, FEWEST_SAMPLES = 3 /* Of a running method that is named. */ };

typedef struct {
    const Profile *profile;
    StartAccount *account;
    uint32_t capacity;
    bool has_failed;
    bool is_ready;    /* The end is that, and so has cut no wait short. */
    int64_t least_ns; /* Of a cause that is named. */
    uint32_t
        *owners; /* For each frame, the innermost from it on that is not the JDK's; or itself. */
    /* Running time outside any class's phase, whose sample fell inside one. It goes to the next
     * sample that falls outside too or, failing that, to the last. */
    int64_t owed_ns;
    ProfileSample last_plain; /* Its stack is 0 if there is none. */
} Books;

static void add(Books *books, StartCause cause)
{
    StartAccount *account = books->account;
    books->has_failed |=
        !VECTOR_RESERVE(account->causes, books->capacity, account->cause_count + 1);
    if (cause.ns > 0 && !books->has_failed)
        account->causes[account->cause_count++] = cause;
}

static uint32_t owner_of(const Books *books, uint32_t stack)
{
    return books->profile->frames[books->owners[stack]].method;
}

/* ---- Each moment to a cause ---- */

static void charge(Books *books, const ProfileSample *sample, const ClassSpan *span, int64_t ns)
{
    static const StartCauseKind kinds[] = {
        [SPAN_LOAD] = CAUSE_LOAD, [SPAN_LINK] = CAUSE_LINK, [SPAN_INIT] = CAUSE_INIT};
    if (sample && (sample->activity == ACTIVITY_GC || sample->activity == ACTIVITY_TURN)) {
        add(books, (StartCause){.kind = CAUSE_METHOD, .activity = sample->activity, .ns = ns});
        return;
    }
    if (!sample || (!span && !sample->stack && activity_is_running(sample->activity))) {
        add(books, (StartCause){.kind = CAUSE_UNKNOWN, .ns = ns});
        return;
    }
    uint32_t method = owner_of(books, sample->stack);
    if (!span || span->phase == SPAN_INIT)
        books->account->method_ns[method] += ns;
    add(books,
        (StartCause){.kind = span ? kinds[span->phase] : CAUSE_METHOD,
                     .activity = activity_is_running(sample->activity) ? ACTIVITY_RUNNING
                                                                       : sample->activity,
                     .span = span,
                     .method = span ? 0 : method,
                     .is_open = span ? span->end_ns > books->profile->end_ns : sample->is_open,
                     .ns = ns,
                     .stack = sample->stack,
                     .thread = &books->profile->threads[sample->thread]});
}

static bool is_in_span(const ClassSpans *spans, uint32_t thread, int64_t at_ns)
{
    const SpanPiece *piece = spans_next(spans, thread, at_ns);
    return piece && piece->start_ns <= at_ns;
}

/* What one of the JDK's own threads does for a waiter, such as a request of HttpClient's, counts as
 * done in the waiter's method. */
static ProfileSample seen_by_program(const Books *books, PathStep step)
{
    ProfileSample sample = *step.sample;
    if (step.wait &&
        (!sample.stack || books->profile->methods[owner_of(books, sample.stack)].is_jdk)) {
        sample.stack = step.wait->stack;
        sample.thread = step.wait->thread;
    }
    /* A wait that nobody ended was only for the time to pass, as a Timer's is. */
    if (sample.activity == ACTIVITY_WAITING && sample.stack && !sample.waker && !sample.is_open &&
        (books->is_ready || sample.end_ns < books->profile->end_ns / 100 * 99))
        sample.activity = ACTIVITY_SLEEPING;
    return sample;
}

static int64_t off_cpu_ns(PathStep step)
{
    const ProfileSample *sample = step.sample;
    double busy = (double)sample->cpu_ns / (double)(sample->end_ns - sample->start_ns);
    return activity_is_running(sample->activity) && busy < 1
               ? (int64_t)((1 - busy) * (double)(step.end_ns - step.start_ns))
               : 0;
}

static void charge_step(Books *books, const ClassSpans *spans, PathStep step)
{
    const ProfileSample seen = seen_by_program(books, step);
    const ProfileSample *sample = &seen;
    uint32_t thread = books->profile->threads[step.sample->thread].id;
    int64_t plain_ns = step.end_ns - step.start_ns;
    books->account->off_cpu_ns += off_cpu_ns(step);
    for (int64_t at_ns = step.start_ns; at_ns < step.end_ns;) {
        const SpanPiece *piece = spans_next(spans, thread, at_ns);
        if (!piece || piece->start_ns >= step.end_ns)
            break;
        int64_t ns = MIN(piece->end_ns, step.end_ns) - MAX(piece->start_ns, at_ns);
        charge(books, sample, piece->span, ns);
        plain_ns -= ns;
        at_ns = piece->end_ns;
    }
    if (!activity_is_running(sample->activity)) {
        charge(books, sample, NULL, plain_ns);
    } else if (!sample->stack || is_in_span(spans, thread, sample->end_ns)) {
        books->owed_ns += plain_ns;
    } else {
        charge(books, sample, NULL, plain_ns + books->owed_ns);
        books->owed_ns = 0;
        books->last_plain = *sample;
    }
}

static void charge_path(Books *books, const ClassSpans *spans, StartPrelude prelude)
{
    const StartPath *path = &books->account->path;
    const PathStep *step = path->steps;
    const PathStep *end = step + path->count;
    /* The first thread's first sample is of setting the isolate up. */
    step += step < end && step->sample == books->profile->samples;
    int64_t launch_ns = step < end ? step->start_ns : books->profile->end_ns;
    int64_t own_ns = MIN(MAX(launch_ns, prelude.resumed_ns), books->profile->end_ns);
    launch_ns = prelude.resumed_ns ? MIN(prelude.launch_ns, own_ns) : own_ns;
    int64_t queued_ns = MIN(prelude.queued_ns, launch_ns);
    add(books, (StartCause){.kind = CAUSE_LAUNCH, .activity = ACTIVITY_WAITING, .ns = queued_ns});
    add(books, (StartCause){.kind = CAUSE_LAUNCH, .ns = launch_ns - queued_ns});
    add(books, (StartCause){.kind = CAUSE_RESTORE, .ns = own_ns - launch_ns});
    for (; step < end; step++) {
        PathStep rest = *step;
        rest.start_ns = MIN(MAX(rest.start_ns, own_ns), rest.end_ns);
        if (rest.sample)
            charge_step(books, spans, rest);
        else
            charge(books, NULL, NULL, rest.end_ns - rest.start_ns);
    }
    charge(books, &books->last_plain, NULL, books->owed_ns);
}

/* ---- Fewer causes ---- */

static int compare_subjects(const StartCause *a, const StartCause *b)
{
    return a->kind != b->kind           ? COMPARE(a->kind, b->kind)
           : a->activity != b->activity ? COMPARE(a->activity, b->activity)
           : a->span != b->span         ? COMPARE((uintptr_t)a->span, (uintptr_t)b->span)
           : a->method != b->method     ? COMPARE(a->method, b->method)
                                        : COMPARE(a->caller, b->caller);
}

static int compare_places(const void *first, const void *second)
{
    const StartCause *a = first;
    const StartCause *b = second;
    int order = compare_subjects(a, b);
    return order ? order : COMPARE(a->stack, b->stack);
}

static int compare_sizes(const void *first, const void *second)
{
    const StartCause *a = first;
    const StartCause *b = second;
    return a->ns != b->ns ? COMPARE(b->ns, a->ns) : compare_subjects(a, b);
}

static void sort(StartAccount *account, int (*compare)(const void *, const void *))
{
    if (account->cause_count)
        qsort(account->causes, account->cause_count, sizeof *account->causes, compare);
}

/* Makes one cause of those with the same subject, at the stack that has the most time. */
static void merge(StartAccount *account)
{
    sort(account, compare_places);
    StartCause *causes = account->causes;
    size_t kept = 0;
    int64_t place_ns = 0;
    int64_t most_ns = 0;
    uint32_t place = 0;
    for (size_t i = 0; i < account->cause_count; i++) {
        StartCause cause = causes[i];
        if (!kept || compare_subjects(&causes[kept - 1], &cause) != 0) {
            causes[kept++] = cause;
            place = cause.stack;
            place_ns = most_ns = cause.ns;
            continue;
        }
        StartCause *sum = &causes[kept - 1];
        place_ns = (cause.stack == place ? place_ns : 0) + cause.ns;
        place = cause.stack;
        if (place_ns > most_ns) {
            most_ns = place_ns;
            sum->stack = cause.stack;
            sum->thread = cause.thread;
        }
        sum->ns += cause.ns;
        sum->count += cause.count;
        sum->has_callees |= cause.has_callees;
        sum->is_open |= cause.is_open;
    }
    account->cause_count = kept;
}

static bool is_running_method(const StartCause *cause)
{
    return cause->kind == CAUSE_METHOD && cause->activity == ACTIVITY_RUNNING;
}

/* Passes the running time of methods that took little to their callers, until it is enough to be
 * named. What is left at the roots is a group. */
static void roll_up(Books *books)
{
    const Profile *profile = books->profile;
    StartAccount *account = books->account;
    int64_t least_ns = MAX(books->least_ns, FEWEST_SAMPLES * profile->period_ns);
    int64_t *own_ns = calloc(profile->method_count, sizeof *own_ns);
    StartCause *at_frame = calloc(profile->frame_count, sizeof *at_frame);
    books->has_failed |= !own_ns || !at_frame;
    size_t count = own_ns && at_frame ? account->cause_count : 0;
    for (size_t i = 0; i < count; i++)
        own_ns[account->causes[i].method] +=
            is_running_method(&account->causes[i]) ? account->causes[i].ns : 0;
    account->cause_count = 0;
    for (size_t i = 0; i < count; i++) {
        StartCause cause = account->causes[i];
        StartCause *sum = &at_frame[books->owners[cause.stack]];
        if (is_running_method(&cause) && own_ns[cause.method] < least_ns)
            *sum = (StartCause){.ns = sum->ns + cause.ns, .thread = cause.thread};
        else
            account->causes[account->cause_count++] = cause;
    }
    for (uint32_t frame = count ? profile->frame_count : 0; frame-- > 0;) {
        StartCause sum = at_frame[frame];
        StartCause *caller = &at_frame[profile->frames[frame].caller];
        if (!frame || (sum.ns >= least_ns && books->owners[frame] == frame))
            add(books, (StartCause){.kind = CAUSE_METHOD,
                                    .method = profile->frames[frame].method,
                                    .has_callees = frame != 0,
                                    .ns = sum.ns,
                                    .stack = frame,
                                    .thread = frame ? sum.thread : NULL});
        else if (sum.ns)
            *caller = (StartCause){.ns = caller->ns + sum.ns, .thread = sum.thread};
    }
    free(own_ns);
    free(at_frame);
}

/* The nearest of the program's other methods that has called the cause's, or 0. */
static uint32_t caller_of(const Books *books, const StartCause *cause)
{
    const ProfileFrame *frames = books->profile->frames;
    uint32_t frame = books->owners[cause->stack];
    while (frame && frames[frame].method == cause->method)
        frame = books->owners[frames[frame].caller];
    return books->profile->methods[frames[frame].method].is_jdk ? 0 : frames[frame].method;
}

/* A helper, such as one that sleeps, is a cause for each caller if several take much time in it. */
static void split_by_caller(Books *books)
{
    StartAccount *account = books->account;
    for (size_t i = 0; i < account->cause_count; i++) {
        StartCause *cause = &account->causes[i];
        cause->caller = cause->method && !cause->has_callees ? caller_of(books, cause) : 0;
    }
    merge(account);
    StartCause *end = account->causes + account->cause_count;
    for (StartCause *first = account->causes, *next; first < end; first = next) {
        int large = 0;
        for (next = first;
             next < end && next->method == first->method && next->activity == first->activity;
             next++)
            large += next->ns >= books->least_ns;
        for (StartCause *cause = first; cause < next; cause++)
            cause->caller = large > 1 && cause->ns >= books->least_ns ? cause->caller : 0;
    }
    merge(account);
}

static void group_small(Books *books)
{
    StartAccount *account = books->account;
    for (size_t i = 0; i < account->cause_count; i++) {
        StartCause *cause = &account->causes[i];
        cause->count = cause->span || cause->method;
        if (cause->ns < books->least_ns)
            *cause = (StartCause){.kind = cause->kind,
                                  .activity = cause->activity,
                                  .ns = cause->ns,
                                  .count = cause->count};
    }
    merge(account);
    /* A little waiting is part of loading, linking and initialising. */
    for (size_t i = 0; i < account->cause_count; i++) {
        StartCause *cause = &account->causes[i];
        if (cause->kind != CAUSE_METHOD && cause->activity != ACTIVITY_RUNNING &&
            cause->ns < books->least_ns)
            *cause = (StartCause){.kind = cause->kind, .ns = cause->ns};
    }
    merge(account);
}

static uint32_t *find_owners(const Profile *profile)
{
    uint32_t *owners = calloc(profile->frame_count, sizeof *owners);
    for (uint32_t frame = 1; owners && frame < profile->frame_count; frame++) {
        uint32_t outer = owners[profile->frames[frame].caller];
        bool is_lent = profile->methods[profile->frames[frame].method].is_jdk && outer &&
                       !profile->methods[profile->frames[outer].method].is_jdk;
        owners[frame] = is_lent ? outer : frame;
    }
    return owners;
}

bool account_make(StartAccount *account, const Profile *profile, const ClassSpans *spans,
                  PathEnd end, StartPrelude prelude)
{
    *account = (StartAccount){.path = path_find(profile, end),
                              .method_ns = calloc(profile->method_count, sizeof(int64_t))};
    Books books = {.profile = profile,
                   .account = account,
                   .is_ready = end.is_ready,
                   .least_ns = profile->end_ns / PARTS_IN_WHOLE,
                   .owners = find_owners(profile)};
    books.has_failed = !account->path.steps || !account->method_ns || !books.owners;
    if (!books.has_failed) {
        charge_path(&books, spans, prelude);
        roll_up(&books);
        split_by_caller(&books);
        group_small(&books);
        sort(account, compare_sizes);
    }
    free(books.owners);
    return !books.has_failed;
}

void account_free(StartAccount *account)
{
    free(account->path.steps);
    free(account->causes);
    free(account->method_ns);
    *account = (StartAccount){0};
}
