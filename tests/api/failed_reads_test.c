/* Paging files that cannot be read back. A file that has been truncated stands in for that, and is
 * harsher: the pages that had come back from it go too. */
#include "tests/api/support/dozer.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define LOST "{'state': 'failed', 'reason': 'its memory could not be read back from the disk'}"

enum { HEAP_FILE = 1, ALL_FILES = 0xff, STOCK_FILES = 4 };

static PagingFaults *faults;
static json_t *neighbour;

static void start(void)
{
    /* What only a lost page points to is never freed; see vm/os/rescue.h. */
    setenv("LSAN_OPTIONS", "detect_leaks=0", true);
    faults = use_faulty_paging();
    server_start();
    neighbour = load_neighbour();
}

/* A bit for each file, from the largest on. */
static void lose_files_among(const json_t *paths, unsigned which)
{
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        int fd = which >> i & 1 ? open(path, O_RDWR | O_CLOEXEC) : -1;
        struct stat file;
        if (fd >= 0 && fstat(fd, &file) == 0 && !file.st_nlink && S_ISREG(file.st_mode)) {
            fchmod(fd, 0);
            eventually(!faults->calls_in_progress);
            cr_assert(ftruncate(fd, 0) == 0);
        }
        close(fd);
    }
}

static void lose_files(unsigned which)
{
    lose_files_among(paging_files(), which);
}

static json_t *load_sleeper(const char *fields)
{
    json_t *isolate = load_ready("Dozer", text("'idle_seconds': 0, %s", fields));
    eventually(hibernate(isolate).status == 200);
    return isolate;
}

static json_t *load_stocked(void)
{
    json_t *isolate = load_sleeper("'args': [" STOCK "]");
    cr_assert(json_array_size(paging_files()) == STOCK_FILES, "%s", show(paging_files()));
    return isolate;
}

static bool works(const json_t *isolate)
{
    return dozer_ask(isolate, "check") && dozer_ask(isolate, "reflect") &&
           dozer_ask(isolate, "heat") && dozer_ask(isolate, "gc");
}

static void expect_no_trace(void)
{
    eventually(json_array_size(paging_files()) == 0 &&
               server_figure("hibernation.disk_bytes") == 0);
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 0}}");
    cr_assert(dozer_ask(neighbour, "check") && dozer_ask(neighbour, "gc"));
}

static int64_t count_compilations(void)
{
    const char *label = "\natoll_compilations_total ";
    return strtoll(strstr(get_text("/metrics"), label) + strlen(label), NULL, 10);
}

/* Also with the compiler's help, which a damaged profile would deny it. */
static void expect_healthy(const json_t *isolate)
{
    int64_t compilations = count_compilations();
    cr_assert(works(isolate), "%s", show(view(isolate, "")));
    eventually(dozer_ask(isolate, "churn:64") && count_compilations() > compilations);
}

static void expect_fresh_start(void)
{
    const json_t *again = load_dozer(0, STOCK);
    expect_healthy(again);
    unload(again);
}

SERVER_TEST(failed_reads, any_one_file_costs_only_its_isolate)
{
    start();
    for (unsigned i = 0; i < STOCK_FILES; i++) {
        const json_t *isolate = load_stocked();
        lose_files(1U << i);
        cr_assert(!works(isolate), "file %u", i);
        expect_like(view(isolate, "/wait"), LOST);
        expect_no_trace();
    }
    expect_fresh_start();
}

SERVER_TEST(failed_reads, it_restarts_by_its_policy)
{
    start();
    const json_t *isolate = load_sleeper("'name': 'shop', 'restart': 'on-failure', 'args': [" STOCK
                                         ", 'repeat:rest:200,check']");
    lose_files(ALL_FILES);
    expect_like(view(isolate, "/wait"), LOST);
    eventually(is_like(get("/v1/isolates/shop"), parse("{'state': 'running', 'restarts': 1}")));
    const json_t *next = get("/v1/isolates/shop");
    eventually(strchr(logs_of(next), '\n'));
    expect_healthy(next);
    expect_status(hibernate(next), 200);
    cr_assert(works(next));
}

SERVER_TEST(failed_reads, the_host_survives_what_it_reads_itself)
{
    static const char *const requests[][2] = {
        {"POST", "/gc"},        {"GET", "/heap"},
        {"GET", "/threads"},    {"GET", "/loaders"},
        {"POST", "/hibernate"}, {"DELETE", "?grace=5"},
        {"DELETE", "?grace=0"}, {"GET", "/heap?format=hprof"}};
    start();
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        const json_t *isolate = load_sleeper("'args': ['keep:4', 'plug:400']");
        lose_files(ALL_FILES);
        cr_assert(call(requests[i][0], path_of(isolate, requests[i][1]), NULL).status);
        cr_assert(!works(isolate));
        cr_assert(!strstr(show(view(isolate, "/wait")), "stuck"));
        expect_no_trace();
    }
    expect_fresh_start();
}

SERVER_TEST(failed_reads, a_native_thread_does_not_keep_the_isolate)
{
    start();
    const json_t *isolate = load_sleeper("'allow': {'jni': true}, 'args': ['keep:16', "
                                         "'native:" ATTACHER "', 'attach']");
    lose_files_among(paging_files_of((pid_t)number_at(isolate, "pid")), HEAP_FILE);
    expect_like(view(isolate, "/wait"), LOST);
    expect_no_trace();
    server_end(SIGTERM);
}

static pid_t find_thread(const char *name)
{
    glob_t paths;
    long found = 0;
    cr_assert(glob(text("/proc/%d/task/*", server.pid), 0, NULL, &paths) == 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        if (!strcmp(read_file(text("%s/comm", paths.gl_pathv[i]), NULL), text("%s\n", name)))
            found = strtol(strrchr(paths.gl_pathv[i], '/') + 1, NULL, 10);
    globfree(&paths);
    return (pid_t)found;
}

SERVER_TEST(failed_reads, a_crash_report_leaves_out_what_is_lost)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    faults = use_faulty_paging();
    server_start();
    load_sleeper("'args': ['keep:4', 'once:rest:1000000']");
    lose_files(ALL_FILES);
    cr_assert(tgkill(server.pid, find_thread("Thread-0"), SIGABRT) == 0);
    int status = 0;
    eventually(waitpid(server.pid, &status, WNOHANG) == server.pid);
    server.pid = 0;
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "%#x: %s", status, server_log());
    expect_part(server_log(), "(unreadable)\n");
    expect_part(server_log(), "C stack:\n");
}

static const char *pick(const char *const *choices, size_t count, unsigned *seed)
{
    return choices[(size_t)rand_r(seed) % count];
}

#define PICK(seed, ...)                 \
    pick((const char *[]){__VA_ARGS__}, \
         sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *), seed)

static void disturb(const json_t *isolate, unsigned *seed)
{
    const char *action = PICK(seed, "POST/gc", "POST/hibernate", "GET/heap", "GET/threads",
                              "GET/loaders", "check", "once:reflect", "once:heat", "once:plug:50");
    const char *rest = strchr(action, '/');
    if (rest)
        cr_assert(
            call(keep_bytes(action, (size_t)(rest - action)), path_of(isolate, rest), NULL).status);
    else
        dozer_ask(isolate, action);
}

/* Two copies of the program share their classes and profiles. */
static void run_trial(unsigned seed)
{
    const json_t *copies[2];
    for (size_t i = 0; i < 2; i++) {
        const char *option = PICK(&seed, "-Xmx64m", "-Xmx64m", "-Xcomp", "-Xgc:hibernate");
        const char *job = PICK(&seed, "'repeat:rest:5,check'", "'repeat:gc,rest:5'",
                               "'repeat:churn:8,rest:1'", "'repeat:spawn,rest:1'", "'ping'",
                               "'repeat:plug:20,rest:10'", repeat("'repeat:contend', ", 20));
        copies[i] =
            load_sleeper(text("'vm_options': ['%s'], 'args': ['keep:4', 'plug:600', 'heat', "
                              "%s%s]",
                              option, job, strstr(job, ", ") ? "'ping'" : ""));
    }
    for (int step = 0, fatal = rand_r(&seed) % 4; step < 6; step++) {
        if (step == fatal)
            lose_files(rand_r(&seed) % 3 ? (unsigned)rand_r(&seed) : ALL_FILES);
        disturb(copies[rand_r(&seed) % 2], &seed);
    }
    for (size_t i = 0; i < 2; i++) {
        if (!dozer_ask(copies[i], "check"))
            expect_like(view(copies[i], "/wait"), LOST);
        cr_assert(!strstr(show(unload(copies[i])), "stuck"));
    }
    expect_no_trace();
}

SERVER_TEST(failed_reads, at_random_moments)
{
    const char *given = getenv("ATOLL_TEST_SEED");
    unsigned first = given ? (unsigned)strtoul(given, NULL, 10) : 0;
    start();
    for (unsigned seed = first; seed < first + (is_full_run() ? 40 : 4); seed++)
        run_trial(seed);
    expect_fresh_start();
}
