#include "jit/queue.h"

#include <errno.h>
#include <signal.h>

#include "host/crash.h"
#include "host/faults.h"
#include "jit/code/code_cache.h"
#include "jit/code/domain_pool.h"
#include "jit/compile.h"
#include "os/clock.h"
#include "os/lock.h"
#include "os/rescue.h"
#include "runtime/isolate.h"
#include "runtime/threads/threads.h"
#include "runtime/threads/visitors.h"

enum { MAX_REQUESTS = 2048, MAX_REQUESTS_EACH = 512, COMPILER_STACK_BYTES = 96 * 1024 };

typedef struct {
    Isolate *isolate;
    MethodData *data;
    int32_t position;
    uint32_t heat; /* The method's heat when it asked. */
    int64_t asked_at;
} CompileRequest;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    CompileRequest requests[MAX_REQUESTS + 1]; /* One that was taken can always be put back. */
    uint32_t count;
    const Isolate *entering; /* Its request has been taken, but it has not been visited yet. */
    Isolate *served;         /* Its request is being compiled. NULL if it has gone since. */
    atomic_bool has_held_up; /* Some request was held up when the thread last chose. */
    Arena arena;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

RACES static void conclude(void *context)
{
    Compilation *c = context;
    MethodData *data = c->data;
    bool is_again = domain_find_code(data, c->position) != NULL;
    CompilationEnd end = compile_finish(c);
    if (end == COMPILATION_INSTALLED)
        data->compilations += is_again && data->compilations < UINT8_MAX;
    else if (end == COMPILATION_HOPELESS && c->position == METHOD_ENTRY)
        data->is_uncompilable = true;
    else if (end == COMPILATION_HOPELESS)
        data->cells[c->position].is_uncompilable = true;
    data->queued = false;
}

static void unmark(void *data)
{
    ((MethodData *)data)->queued = false;
}

static bool is_held_up(const CompileRequest *request)
{
    return request->isolate->pause.listener != NULL;
}

static void on_pause_end(void)
{
    lock_acquire(&queue.lock);
    pthread_cond_broadcast(&queue.changed);
    lock_release(&queue.lock);
}

/* Needs the lock. Any request that is not held up, or NULL. */
static CompileRequest *find_ready(void)
{
    CompileRequest *ready = NULL;
    bool has_held_up = false;
    for (CompileRequest *each = queue.requests; each < queue.requests + queue.count; each++) {
        if (is_held_up(each))
            has_held_up = true;
        else
            ready = each;
    }
    queue.has_held_up = has_held_up;
    return ready;
}

/* Needs the lock. */
static void add(CompileRequest request)
{
    queue.requests[queue.count++] = request;
    request.isolate->tiering.compile_requests++;
    pthread_cond_broadcast(&queue.changed);
}

/* Needs the lock. */
static CompileRequest take(CompileRequest *request)
{
    CompileRequest taken = *request;
    *request = queue.requests[--queue.count];
    taken.isolate->tiering.compile_requests--;
    return taken;
}

/* Finds the request whose method has gained heat fastest while it waited. */
static void find_hottest(void *result)
{
    int64_t now = clock_now();
    double best_rate = -1;
    for (CompileRequest *each = queue.requests; each < queue.requests + queue.count; each++) {
        if (is_held_up(each))
            continue;
        double rate = (profile_heat(each->data) - each->heat + 1.0) /
                      (double)(now - each->asked_at + NS_PER_MS);
        if (rate > best_rate) {
            *(CompileRequest **)result = each;
            best_rate = rate;
        }
    }
}

static void begin(void *compilation)
{
    compile_begin(compilation, carrier_current());
}

/* The compiler changes nothing in the isolate, which can go on if a read from the disk fails. The
 * compilation is then put off, which frees what it holds. */
static void attempt_begin(Compilation *c, const Isolate *isolate)
{
    if (rescue_attempt(begin, c))
        return;
    c->is_built = false;
    c->is_early = true;
    if (!isolate->rest.heap.is_lost)
        c->domain->is_damaged = true;
}

static void attempt_end(Compilation *c, bool has_begun)
{
    if (!(has_begun ? rescue_attempt(conclude, c) : rescue_attempt(unmark, c->data)))
        c->domain->is_damaged = true;
    domain_pool_end_compiling(c->domain);
}

static void serve(CompileRequest request)
{
    Compilation c = {request.isolate->tiering.domain, request.data, request.position,
                     .graph.arena = &queue.arena};
    crash_work_for(request.isolate->options->spec.fingerprint);
    domain_pool_begin_compiling(c.domain);
    Thread visitor;
    Visit visit = threads_visit(request.isolate, &visitor, on_pause_end);
    lock_acquire(&queue.lock);
    if (visit == VISIT_PUT_OFF)
        add(request);
    queue.entering = NULL;
    pthread_cond_broadcast(&queue.changed);
    lock_release(&queue.lock);
    if (visit == VISIT_PUT_OFF) {
        domain_pool_end_compiling(c.domain);
        return;
    }
    if (visit == VISIT_BEGUN) {
        attempt_begin(&c, request.isolate);
        threads_leave(&visitor);
    }
    attempt_end(&c, visit == VISIT_BEGUN);
    arena_reset(&queue.arena);
    crash_work_for(0);
}

/* Needs the lock. Gives the arena's pages back if no request is ready soon. */
static CompileRequest *await_request(void)
{
    int64_t until = clock_after(1, NS_PER_SECOND);
    struct timespec deadline = {until / NS_PER_SECOND, until % NS_PER_SECOND};
    CompileRequest *ready = NULL;
    while (!(ready = find_ready()) && clock_now() < until)
        pthread_cond_clockwait(&queue.changed, &queue.lock, CLOCK_MONOTONIC, &deadline);
    if (ready)
        return ready;
    arena_give_back(&queue.arena);
    while (!(ready = find_ready()))
        pthread_cond_wait(&queue.changed, &queue.lock);
    return ready;
}

static void charge(int64_t ns)
{
    lock_acquire(&queue.lock);
    if (queue.served)
        queue.served->tiering.compile_ns += ns;
    queue.served = NULL;
    lock_release(&queue.lock);
}

static void *run(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    faults_exempt(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_setname_np(pthread_self(), "atoll compiler");
    for (;;) {
        lock_acquire(&queue.lock);
        CompileRequest *best = await_request();
        rescue_attempt(find_hottest, &best);
        CompileRequest request = take(best);
        queue.entering = queue.served = request.isolate;
        lock_release(&queue.lock);
        int64_t started_at = clock_now();
        serve(request);
        charge(clock_now() - started_at);
    }
    return unused;
}

int queue_start(void)
{
    pthread_t thread;
    if (!arena_open(&queue.arena))
        return errno;
    int error = atoll_thread_create(&thread, run, NULL);
    return error ? error : pthread_detach(thread);
}

static bool compile_now(Thread *t, MethodData *data, int32_t position)
{
    Arena arena;
    if ((const char *)__builtin_frame_address(0) < t->memory.c_stack_floor + COMPILER_STACK_BYTES ||
        !arena_open(&arena))
        return false;
    Compilation c = {t->isolate->tiering.domain, data, position, .graph.arena = &arena};
    domain_pool_begin_compiling(c.domain);
    attempt_begin(&c, t->isolate);
    attempt_end(&c, true);
    t->isolate->tiering.compile_ns += clock_now() - c.started_at;
    arena_close(&arena);
    return true;
}

static bool enqueue(Isolate *isolate, MethodData *data, int32_t position)
{
    CompileRequest request = {isolate, data, position, profile_heat(data), clock_now()};
    lock_acquire(&queue.lock);
    bool fits = queue.count < MAX_REQUESTS && isolate->tiering.compile_requests < MAX_REQUESTS_EACH;
    if (fits)
        add(request);
    lock_release(&queue.lock);
    return fits;
}

/* The isolates of a domain make one request for a method between them, so one that runs takes it
 * over from one that is paused. */
static void take_over(Isolate *isolate, const MethodData *data, int32_t position)
{
    lock_acquire(&queue.lock);
    for (CompileRequest *each = queue.requests; each < queue.requests + queue.count; each++) {
        if (each->data == data && is_held_up(each)) {
            CompileRequest request = take(each);
            request.isolate = isolate;
            request.position = position;
            add(request);
            break;
        }
    }
    lock_release(&queue.lock);
}

void queue_request(Thread *t, MethodData *data, int32_t position)
{
    Isolate *isolate = t->isolate;
    bool is_hopeless =
        position == METHOD_ENTRY ? data->is_uncompilable : data->cells[position].is_uncompilable;
    if (!is_hopeless && data->queued && queue.has_held_up)
        take_over(isolate, data, position);
    if (is_hopeless || data->queued || domain_is_full(isolate->tiering.domain) ||
        !code_cache_is_within_share(isolate->tiering.domain->code_bytes) ||
        atomic_exchange(&data->queued, true))
        return;
    if (!(isolate->options->compile == COMPILE_ALWAYS ? compile_now(t, data, position)
                                                      : enqueue(isolate, data, position)))
        data->queued = false;
}

void queue_forget(const Isolate *isolate)
{
    lock_acquire(&queue.lock);
    while (queue.entering == isolate)
        pthread_cond_wait(&queue.changed, &queue.lock);
    if (queue.served == isolate)
        queue.served = NULL;
    for (uint32_t i = queue.count; i-- > 0;) {
        if (queue.requests[i].isolate == isolate) {
            rescue_attempt(unmark, queue.requests[i].data);
            queue.requests[i] = queue.requests[--queue.count];
        }
    }
    lock_release(&queue.lock);
}
