#include "admin/logs/shipper.h"

#include "admin/logs/destination.h"
#include "admin/support/error.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { PORTION_BYTES = 64 << 10 };

#define RETRY_NS NS_PER_SECOND

/* At the server's exit, the destination is given up once it has taken nothing for the first of
 * these, or after the second in all. */
#define STALL_NS (2 * NS_PER_SECOND)
#define FAREWELL_NS (20 * NS_PER_SECOND)

struct Shipper {
    Tap *tap;
    pthread_t thread;
    sem_t news;
    atomic_bool has_news; /* Keeps the semaphore from counting up while the thread is stuck. */
    atomic_bool is_stopping;
    atomic_uint writes;

    /* The thread's. */
    Lines *lines;
    Destination destination;
    int open_error; /* These two are errno, as last logged; or 0. */
    int write_error;
};

static struct timespec time_in(int64_t ns)
{
    int64_t deadline_ns = clock_now_ns() + ns;
    return (struct timespec){deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
}

/* ---- The thread ---- */

/* Logs a change in how an action fares, and returns ok. */
static bool note_outcome(bool ok, int *last_error, const char *action)
{
    int error = ok ? 0 : errno;
    if (error && error != *last_error)
        log_line("cannot %s log_output: %s; programs keep running", action, strerror(error));
    else if (error != *last_error)
        log_line("can %s log_output again", action);
    *last_error = error;
    return ok;
}

/* Writes all the lines that have gathered. False if the destination refuses. */
static bool write_lines(Shipper *shipper)
{
    struct evbuffer *out = lines_out(shipper->lines);
    Destination *destination = &shipper->destination;
    note_outcome(destination_renew(destination), &shipper->open_error, "reopen");
    for (size_t size; (size = evbuffer_get_length(out)) > 0; shipper->writes++) {
        const char *text = (const char *)evbuffer_pullup(out, -1);
        size_t done = 0;
        bool ok = text && destination_write(destination, text, size, &done);
        evbuffer_drain(out, done);
        if (!note_outcome(ok, &shipper->write_error, "write to"))
            return false;
    }
    return true;
}

static void *ship(void *argument)
{
    Shipper *shipper = argument;
    for (;;) {
        bool is_stopping = shipper->is_stopping;
        tap_pour(shipper->tap, shipper->lines, PORTION_BYTES);
        bool ok = write_lines(shipper);
        if (ok && !tap_is_empty(shipper->tap))
            continue;
        if (is_stopping)
            return NULL;
        struct timespec retry = time_in(RETRY_NS);
        if ((ok ? sem_wait(&shipper->news)
                : sem_clockwait(&shipper->news, CLOCK_MONOTONIC, &retry)) == 0)
            shipper->has_news = false;
    }
}

/* ---- Its owner ---- */

static void wake(void *context)
{
    Shipper *shipper = context;
    if (!atomic_exchange(&shipper->has_news, true))
        sem_post(&shipper->news);
}

static void free_shipper(Shipper *shipper)
{
    if (shipper->tap)
        tap_shut(shipper->tap);
    tap_free(shipper->tap);
    lines_free(shipper->lines);
    destination_close(&shipper->destination);
    sem_destroy(&shipper->news);
    free(shipper);
}

static bool open_parts(Shipper *shipper, Supervisor *supervisor, const char *setting,
                       AtollError *error)
{
    sem_init(&shipper->news, 0, 0);
    if (!destination_open(&shipper->destination, setting))
        return error_set(error, "log_output: cannot open %s: %s", setting, strerror(errno));
    shipper->lines = lines_new((LineOptions){.form.is_json = true, .hides_secrets = true});
    shipper->tap =
        tap_open(supervisor,
                 (TapOptions){.cause = "log_output fell behind", .wake = wake, .context = shipper});
    if (!shipper->lines || !shipper->tap)
        return error_set(error, "out of memory");
    if (atoll_thread_create(&shipper->thread, ship, shipper) != 0)
        return error_set(error, "log_output: cannot start its thread");
    pthread_setname_np(shipper->thread, "atoll-logs");
    return true;
}

bool shipper_start(Shipper **shipper, Supervisor *supervisor, const char *setting,
                   AtollError *error)
{
    *shipper = NULL;
    if (!*setting)
        return true;
    Shipper *started = calloc(1, sizeof *started);
    if (!started)
        return error_set(error, "out of memory");
    if (!open_parts(started, supervisor, setting, error)) {
        free_shipper(started);
        return false;
    }
    *shipper = started;
    return true;
}

void shipper_renew(Shipper *shipper)
{
    if (shipper)
        wake(shipper);
}

TapStatus shipper_status(Shipper *shipper)
{
    return shipper ? tap_status(shipper->tap) : (TapStatus){0};
}

static bool await_thread(Shipper *shipper)
{
    for (int64_t waited_ns = 0; waited_ns < FAREWELL_NS; waited_ns += STALL_NS) {
        unsigned writes = shipper->writes;
        struct timespec deadline = time_in(STALL_NS);
        if (pthread_clockjoin_np(shipper->thread, NULL, CLOCK_MONOTONIC, &deadline) == 0)
            return true;
        if (shipper->writes == writes)
            break;
    }
    return false;
}

void shipper_stop(Shipper *shipper)
{
    if (!shipper)
        return;
    tap_shut(shipper->tap);
    shipper->is_stopping = true;
    wake(shipper);
    bool has_ended = await_thread(shipper);
    if (!has_ended || shipper->write_error)
        log_line("log_output has not taken the last of the output");
    if (has_ended)
        free_shipper(shipper);
    else
        pthread_detach(shipper->thread); /* It keeps the shipper until the process ends. */
}
