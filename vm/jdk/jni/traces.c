#include "jdk/jni/traces.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/kernel_file.h"
#include "base/standing.h"
#include "base/vector.h"
#include "os/lock.h"
#include "os/own_threads.h"

enum { PROBED_KEYS = 16 };

/* The ways in which the kernel or the C library could enter a library, and the process's rights. */
typedef struct {
    sighandler_t handlers[NSIG];
    pthread_key_t free_keys[PROBED_KEYS]; /* A key that is taken may have a destructor. */
    Standing standing;
    struct rlimit limits[RLIMIT_NLIMITS];
    int priority;
} Hooks;

static struct {
    Hooks hooks;
    uint32_t objects;
    void **handles;
    uint32_t handle_count;
    uint32_t handle_capacity;
    bool has_lost_track;
} before;

static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;

static void read_hooks(Hooks *hooks)
{
    memset(hooks, 0, sizeof *hooks);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            hooks->handlers[number] = action.sa_handler;
    }
    size_t count = 0;
    while (count < PROBED_KEYS && pthread_key_create(&hooks->free_keys[count], NULL) == 0)
        count++;
    while (count > 0)
        pthread_key_delete(hooks->free_keys[--count]);
    standing_read(&hooks->standing);
    for (int i = 0; i < RLIMIT_NLIMITS; i++)
        getrlimit(i, &hooks->limits[i]);
    hooks->priority = getpriority(PRIO_PROCESS, (id_t)getpid());
}

static bool has_timers(void)
{
    static const int kinds[] = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        struct itimerval timer;
        if (getitimer(kinds[i], &timer) != 0 || timerisset(&timer.it_value))
            return true;
    }
    KernelFile list;
    kernel_file_read(&list, "/proc/self", "timers");
    return *list.text != '\0';
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool is_undisturbed(void)
{
    Hooks now;
    read_hooks(&now);
    const Hooks *then = &before.hooks;
    return !memcmp((void *)now.handlers, (const void *)then->handlers, sizeof now.handlers) &&
           !memcmp(now.free_keys, then->free_keys, sizeof now.free_keys) &&
           !standing_difference(&now.standing, &then->standing, STANDING_PARTS) &&
           !memcmp(now.limits, then->limits, sizeof now.limits) && now.priority == then->priority &&
           !has_timers() && !has_children() && own_threads_are_all();
}

/* The C library loads its modules for names and character sets for good, on anyone's behalf. */
static int digest_object(struct dl_phdr_info *object, __attribute__((unused)) size_t size,
                         void *context)
{
    uint32_t *digest = context;
    if (!strstr(object->dlpi_name, "/libnss_") && !strstr(object->dlpi_name, "/gconv/"))
        *digest = hash_step(hash_text(*digest, object->dlpi_name), 0);
    return 0;
}

static uint32_t digest_objects(void)
{
    uint32_t digest = HASH_START;
    dl_iterate_phdr(digest_object, &digest);
    return digest;
}

void traces_begin(void)
{
    read_hooks(&before.hooks);
    before.objects = digest_objects();
}

void traces_note_open(void *handle)
{
    lock_acquire(&handles_lock);
    if (VECTOR_RESERVE(before.handles, before.handle_capacity, before.handle_count + 1))
        before.handles[before.handle_count++] = handle;
    else
        before.has_lost_track = true;
    lock_release(&handles_lock);
}

void traces_note_close(const void *handle)
{
    lock_acquire(&handles_lock);
    uint32_t i = 0;
    while (i < before.handle_count && before.handles[i] != handle)
        i++;
    if (i < before.handle_count)
        memmove((void *)&before.handles[i], (void *)&before.handles[i + 1],
                (--before.handle_count - i) * sizeof *before.handles);
    lock_release(&handles_lock);
}

/* A library may have given them its own buffers. */
static void reset_streams(void)
{
    fflush(NULL);
    __fpurge(stdin);
    /* Even where it fails, this ends the stream's writing, without which a new buffer is not used.
     */
    (void)fseek(stdout, 0, SEEK_CUR);
    FILE *const streams[] = {stdin, stdout, stderr};
    for (size_t i = 0; i < sizeof streams / sizeof(FILE *); i++) {
        setvbuf(streams[i], NULL, _IONBF, 0);
        clearerr(streams[i]);
    }
}

/* What the C library keeps between calls, and a program may count on finding as new. To give getopt
 * 0 makes it start over, as 1 does not. */
static void reset_library_state(void)
{
    optind = 0;
    (void)getopt(1, (char *[]){"", NULL}, "");
    opterr = 1;
    srandom(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): it is the seed of a new process. */
    seed48((unsigned short[3]){0});
}

bool traces_erase(void)
{
    if (before.has_lost_track || !is_undisturbed())
        return false;
    reset_streams();
    while (before.handle_count > 0)
        dlclose(before.handles[--before.handle_count]);
    reset_streams();
    reset_library_state();
    return digest_objects() == before.objects && is_undisturbed();
}
