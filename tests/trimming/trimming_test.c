#include <criterion/criterion.h>
#include <unistd.h>

#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/threads/stack_trim.h"
#include "runtime/threads/visitors.h"

#define UNUSED __attribute__((unused))
#define KIB ((size_t)1024)

static void ignore(UNUSED void *context)
{
}

static void note_output(void *is_ready, UNUSED AtollStream stream, UNUSED const char *data,
                        UNUSED size_t size)
{
    *(bool *)is_ready = true;
}

static Isolate *start(const char *program, const char *option)
{
    AtollError error;
    cr_assert(atoll_init(&(AtollOptions){.notify = ignore}, &error), "%s", error.message);
    AtollSpec spec = {.main_class = "Trimmed",
                      .classpath = {(const char *[]){CLASSES}, 1},
                      .args = {&program, 1},
                      .vm_options = {&option, 1},
                      .cwd = "/"};
    Isolate *isolate = atoll_isolate_start(&spec, NULL, &error);
    cr_assert(isolate, "%s", error.message);
    for (bool is_ready = false; !is_ready; usleep(1000))
        atoll_isolate_drain_output(isolate, note_output, &is_ready);
    return isolate;
}

/* What trim returns, or SIZE_MAX if the isolate has ended. */
static size_t while_paused(Isolate *isolate, size_t trim(Isolate *))
{
    Thread visitor;
    if (!threads_visit_paused(isolate, &visitor, clock_after(60, NS_PER_SECOND)))
        return SIZE_MAX;
    size_t resident = trim(isolate);
    safepoint_end(&visitor);
    threads_leave(&visitor);
    return resident;
}

static void expect_success(Isolate *isolate)
{
    AtollStatus status;
    atoll_isolate_join(isolate);
    atoll_isolate_status(isolate, &status);
    cr_assert(status.state == ATOLL_EXITED && status.exit_code == 0, "%s", status.reason);
    atoll_isolate_release(isolate);
}

TestSuite(trimming, .timeout = 120);

Test(trimming, an_idle_thread_keeps_a_few_pages)
{
#ifdef ATOLL_SANITIZE
    cr_skip_test("a sanitizer needs much of each stack");
#endif
    enum { THREADS = 17 };
    Isolate *isolate = start("idle", "-Xint");
    size_t resident = SIZE_MAX;
    for (int i = 0; i < 500 && resident > THREADS * (28 * KIB); i++, usleep(10000))
        resident = while_paused(isolate, threads_trim_stacks);
    cr_assert(resident >= THREADS * (8 * KIB) && resident <= THREADS * (28 * KIB), "%zu", resident);
    atoll_isolate_stop(isolate, 0);
    atoll_isolate_join(isolate);
    atoll_isolate_release(isolate);
}

static void trim_busy_threads(const char *option)
{
    Isolate *isolate = start("busy", option);
    int trims = 0;
    for (; while_paused(isolate, threads_trim_stacks) != SIZE_MAX; trims++)
        usleep(200);
    cr_assert(trims > 10);
    expect_success(isolate);
}

Test(trimming, interpreted_threads_notice_nothing)
{
    trim_busy_threads("-Xint");
}

Test(trimming, compiled_threads_notice_nothing)
{
    trim_busy_threads("-Xmixed");
}

Test(trimming, native_memory_keeps_only_the_pages_in_use)
{
    Isolate *isolate = start("blocks", "-Xmixed");
    size_t resident = while_paused(isolate, native_memory_trim);
    cr_assert(resident >= 512 * KIB && resident <= 600 * KIB, "%zu", resident);
    expect_success(isolate);
}

Test(trimming, zeroing_a_large_buffer_takes_no_pages)
{
    Isolate *isolate = start("buffer", "-Xmixed");
    size_t resident = while_paused(isolate, native_memory_trim);
    cr_assert(resident <= 128 * KIB, "%zu", resident);
    expect_success(isolate);
}
