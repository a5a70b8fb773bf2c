/* atoll.h: the virtual machine, as its host sees it.
 *
 * A process holds one VM. Limits on memory, threads and hibernation hold for all the processes of a
 * commons together (see base/commons.h). The host starts isolates, is notified when an isolate
 * changes state or has output or class records waiting, and drains those at its own pace. Every
 * function may be called from any host thread. Those marked "Waits" wait for an isolate or the disk
 * and must stay off an event loop; the rest return at once. Text is UTF-8. Whatever is passed to a
 * visitor callback is valid only during that call. A visitor must not call back into the VM. */
#ifndef VM_ATOLL_H
#define VM_ATOLL_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/port_line.h"

typedef struct AtollIsolate AtollIsolate;

typedef struct {
    char message[512];
} AtollError;

/* ---- JDKs. None of this needs atoll_init. ---- */

#define ATOLL_RELEASES 17, 21, 25
#define ATOLL_RELEASES_TEXT "17, 21 or 25"
enum { ATOLL_RELEASE_COUNT = 3, ATOLL_ANY_RELEASE = -1 };

static inline bool atoll_supports_release(int64_t release)
{
    const int releases[ATOLL_RELEASE_COUNT] = {ATOLL_RELEASES};
    for (size_t i = 0; i < ATOLL_RELEASE_COUNT; i++)
        if (releases[i] == release)
            return true;
    return false;
}

/* 21 for "21", supported or not; 0 for any text that is not such a number. */
static inline int atoll_release_named(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits <= 3 && !text[digits] ? (int)strtol(text, NULL, 10) : 0;
}

/* A folder that has this is Atoll's JAVA_HOME, and stands for the JDK to which it has links. */
#define ATOLL_HOME_MARK "bin/atoll"

typedef struct {
    char dir[PATH_MAX]; /* Its real path. */
    char version[64];   /* These two are empty and 0 if it has no release file. */
    int release;
} AtollJdk;

/* Each is of another release. The first is the default, and no other lacks a release file. */
typedef struct {
    AtollJdk items[ATOLL_RELEASE_COUNT];
    size_t count;
} AtollJdks;

typedef struct {
    const char *first; /* The folder of the default; or NULL or empty. */
    /* Folders, and releases that stand for those in /usr/lib/jvm, separated by colons. NULL or
     * empty for all that are there, oldest first. */
    const char *list;
    bool is_for_default; /* The others are not wanted. */
} AtollJdkSearch;

/* Finds at least one. Waits. */
bool atoll_find_jdks(AtollJdkSearch search, AtollJdks *jdks, AtollError *error);

/* NULL if there is none. */
const AtollJdk *atoll_jdk_of_release(const AtollJdks *jdks, int release);

/* ---- The VM ---- */

/* How the report of a crash begins. The signal follows on that line. */
#define ATOLL_CRASH_HEADLINE "atoll: the VM has crashed: "

typedef struct {
    /* The JDK to read the class library from; NULL for JAVA_HOME, or else the oldest installed. */
    const char *jdk_dir;

    /* A file that no hosted isolate may use, nor the backups beside it; NULL if there is none. */
    const char *secret_file;

    /* The folder on whose disk memory is put away, in files that have no name. If NULL, nothing
     * hibernates. */
    const char *paging_dir;

    /* The folder for files that spare later processes the boot; NULL for none. It is made if it is
     * missing. A file that is of no use, or cannot be written, only costs time. */
    const char *cache_dir;
    bool reads_cache_only; /* Nothing in cache_dir is made, changed or removed. */

    /* The isolate that the host is about to start, which chooses the cache file; NULL for a hosted
     * one with no options. A host that gives NULL and may write only leaves the file for others: it
     * boots by itself, so that nothing that befalls the file can harm it. */
    const struct AtollSpec *first_spec;

    /* How much may be kept of application classes that no isolate is using, for later runs. */
    uint64_t class_cache_bytes;

    /* Says that an isolate has changed state or has something to drain; NULL if nobody listens.
     * Runs on one VM thread that shares the host's descriptors, and must not block. Several changes
     * may be merged into one call. The last call for an isolate comes after it has ended, and none
     * comes after atoll_isolate_release. */
    void (*notify)(void *isolate_context);

    /* Returns malloc's free pages to the system, when memory is short; or NULL. */
    void (*trim_malloc)(void);

    /* Where the report of a crash is written; 0 for standard error. */
    int crash_fd;

    /* Runs after that report, if an isolate is to blame, with AtollSpec.fingerprint; or NULL. Its
     * thread shares the host's descriptors. Other threads may hold any lock for ever, and the
     * process ends within seconds whether or not this returns. */
    void (*blame)(uint64_t fingerprint);
} AtollOptions;

/* Checks that the kernel offers what hosted isolates need. A foreground isolate needs no check. */
bool atoll_check_kernel(AtollError *error);

/* As pthread_create, for a thread that runs no Java code. Its stack is of a modest size, whatever
 * `ulimit -s` is. */
int atoll_thread_create(pthread_t *thread, void *(*run)(void *), void *argument);

/* Opens the JDK and creates the bootstrap method area. Call once, before anything else. Waits.
 */
bool atoll_init(const AtollOptions *options, AtollError *error);

/* Changes AtollOptions.class_cache_bytes. The thread of atoll_limit_memory frees the excess. */
void atoll_resize_class_cache(uint64_t bytes);

/* Builds the default template now, so that the first isolate need not. Waits. */
bool atoll_warm_up(AtollError *error);

typedef struct {
    const char *jdk_dir; /* These four live as long as the process. */
    const char *java_version;
    const char *java_full_version;
    const char *secret_file; /* That of AtollOptions, as another process would name it; or NULL. */
    uint64_t method_area_classes;
    uint64_t method_area_used_bytes;
    uint64_t method_area_reserved_bytes;
    uint64_t templates;
    uint64_t template_bytes;    /* Heap images, which isolates share until they write to them. */
    uint64_t class_cache_bytes; /* Application classes that isolates may share, in use or not. */
    uint64_t class_cache_unused_bytes;
    uint64_t compilations; /* Includes those that failed. */
    uint64_t failed_compilations;
    uint64_t compile_ns;
    uint64_t code_bytes;
} AtollInfo;

AtollInfo atoll_info(void);

typedef struct {
    int64_t value;    /* INT64_MAX if there is no limit. */
    const char *name; /* Which limit it is, such as "ulimit -u". */
} AtollBound;

/* What the kernel allows this process: of each kind, the tightest limit that applies. */
typedef struct {
    AtollBound memory_bytes;
    AtollBound threads;
    AtollBound mappings;
    bool charges_commit; /* Heaps are then made writable in parts, which takes more mappings. */
} AtollBounds;

/* May be called before atoll_init. Waits. */
AtollBounds atoll_bounds(void);

/* The processors that the calling thread may run on, or the cgroup's quota if that is less. */
int32_t atoll_processors(void);

/* Limits the memory of the whole process. Near the limit, the VM drops its caches and collects, and
 * then the isolates that are largest and growing get OutOfMemoryError. Only one thread may call
 * this, and only the first call can fail. */
bool atoll_limit_memory(uint64_t bytes, AtollError *error);

typedef struct {
    /* Memory that the kernel cannot reclaim, including what isolates have been granted but have yet
     * to touch. */
    int64_t used_bytes;
    bool is_near;
    bool is_full;          /* What is left should be kept for the isolates that are running. */
    int64_t unasked_bytes; /* What this process holds besides its isolates' heaps and stacks. */
    uint64_t refusals;     /* How often any isolate has been refused memory under this limit. */
} AtollMemory;

/* Call this several times a second, so that the VM also notices what the host itself takes. */
AtollMemory atoll_memory(void);

/* Frees memory until the limit is no longer near, or nothing more can be freed: drops caches,
 * hibernates the isolates that have been idle longest, and collects. Waits, for 10 s at most. */
void atoll_free_memory(void);

/* ---- Hibernation ---- */

/* Limits what is put away in paging_dir. At the limit, idle isolates stay in memory. */
void atoll_limit_paging(uint64_t bytes);

/* Wakes are counted by how long it took to read the isolate back: in the first bucket up to
 * ATOLL_FIRST_WAKE_BUCKET_NS, in each further one up to twice as long, and in the last without a
 * bound. */
enum { ATOLL_WAKE_BUCKETS = 13, ATOLL_FIRST_WAKE_BUCKET_NS = 1000000 };

typedef struct {
    uint64_t hibernated; /* How many isolates are so now. */
    uint64_t disk_bytes;
    uint64_t hibernations;
    uint64_t failures; /* Attempts that the disk or its limit has refused. */
    char last_failure[192];
    uint64_t wakes;
    uint64_t wake_ns;
    uint64_t wake_buckets[ATOLL_WAKE_BUCKETS]; /* Not cumulative. */
} AtollPaging;

AtollPaging atoll_paging(void);

typedef enum {
    ATOLL_HIBERNATED,
    ATOLL_NOT_PAUSED,  /* It is not running, or has not paused within patience_ns. */
    ATOLL_NOT_WRITTEN, /* The disk or its limit has refused; see the error. It runs on, whole. */
} AtollHibernation;

/* Hibernates the isolate now, whether or not it is idle. Waits. */
AtollHibernation atoll_isolate_hibernate(AtollIsolate *isolate, int64_t patience_ns,
                                         AtollError *error);

/* ---- Starting and stopping isolates ---- */

typedef struct {
    const char *const *items;
    size_t count;
} AtollStrings;

typedef struct {
    const char *key;
    const char *value;
} AtollPair;

typedef struct {
    const AtollPair *items;
    size_t count;
} AtollPairs;

/* A limit that is zero is left to java's options, such as -Xmx, and failing those to the defaults.
 */
typedef struct {
    uint64_t heap_bytes;
    uint64_t native_bytes;
    uint64_t metaspace_bytes;
    uint64_t stack_bytes;
    uint32_t threads;
    uint32_t open_files;
    uint32_t cpu_percent;
    uint32_t wall_seconds;
} AtollLimits;

/* Which files an isolate may use. host_dir, own_dir and lent hold absolute paths that pass through
 * no symbolic link. */
typedef struct {
    const char *host_dir; /* The host's own data, which is out of reach; or NULL. */
    const char *own_dir;  /* A folder in host_dir that the isolate may use; or NULL. */
    AtollStrings lent;    /* Files in host_dir that the isolate may read. */
    /* Code to read from elsewhere. Each key is an absolute path, and its value a copy in host_dir
     * that is read in its place until the isolate changes the original. A key that ends in a slash
     * stands for the class files below that folder. They are sorted by key, as by strcmp. Up to any
     * dot, a copy's name is a stamp, which is the same for equal originals in every program. */
    AtollPairs copies;
    bool has_own_temp; /* Its temporary files go in own_dir. */
    /* If set, the isolate may use only the paths in read and write, its code, cwd, the system's
     * folders and own_dir. */
    bool is_confined;
    AtollStrings read;
    AtollStrings write;
} AtollFiles;

/* The process that an isolate stands in for, though it runs in another; see base/caller_line.h. The
 * isolate has its id, descriptors and umask, and keeps no output for the host. Unless the isolate
 * is confined, its children are the caller's. */
typedef struct {
    int32_t pid; /* 0 if there is no caller. */
    int32_t parent;
    int line; /* A descriptor, which the host keeps open until the isolate has ended. */
    uint32_t umask;
    bool has_other_umask; /* Than the host's. */
    bool speaks_first;    /* It prints something before the program may. */
    uint8_t terminals;    /* A bit for each of its descriptors 0 to 2 that is a terminal. */
    const char *terminal; /* The device that /dev/tty stands for; or NULL. */
} AtollCaller;

/* See "Snapshots" below. */
typedef struct {
    bool is_wanted;
    /* Unless 0, a descriptor above 2 of the snapshot to resume, which was taken of the same
     * program, arguments and environment. atoll_isolate_start makes a copy of the descriptor. */
    int fd;
    /* The folder in host_dir through which the spec names its artifacts; or NULL. Like own_dir, it
     * may differ from that of the isolate that was captured. */
    const char *artifact_dir;
} AtollSnapshotPlan;

typedef struct AtollSpec {
    const char *label;      /* What a crash report calls the isolate; or NULL. */
    uint64_t fingerprint;   /* For AtollOptions.blame; 0 to be blamed for nothing. */
    const char *main_class; /* At most one of these four is set. */
    const char *jar;
    const char *module; /* MODULE or MODULE/CLASS */
    const char *source_file;
    AtollStrings classpath; /* An entry whose last part is a star stands for that folder's jars. */
    AtollStrings args;
    /* As given to `java`. An option's value may follow an equals sign or be the next item. */
    AtollStrings vm_options;
    /* Whose options those are: 0 for this process's release. For the checks below, it may also be
     * another, or ATOLL_ANY_RELEASE. */
    int release;
    AtollPairs properties; /* These override -D. */
    AtollPairs env;
    const char *cwd;       /* Absolute. Relative paths resolve against it. */
    const char *java_home; /* Unless NULL, a folder of links to the JDK's, to give as java.home. */
    const char *stdin_data;
    size_t stdin_size;
    /* Unless 0, a descriptor above 2 to read in place of stdin_data. The host keeps it open until
     * the isolate has ended. */
    int stdin_fd;
    /* Unless NULL, output goes into this ring (see base/output_ring.h) as it is written. The host
     * is notified when the ring's taker must be told, and keeps the ring until the release. */
    struct OutputRing *output_ring;
    AtollLimits limits;
    uint32_t idle_seconds; /* How long it may be idle before it hibernates; 0 for never. */
    bool allow_exec;
    /* Native code takes the process for its own: its id, signals, descriptors, environment and
     * directory. So such an isolate must be the only one in the process, and the last unless its
     * status has has_freed_process. Unless it is in the foreground or has a caller, descriptors 1
     * and 2 must be pipes, whose other ends are in output_pipes and do not block. */
    bool allow_jni;
    int output_pipes[2];
    AtollFiles files;
    /* Unless its ticket is 0, the host decides where its TCP ports lie; see base/port_line.h. */
    PortLine port_line;
    /* The isolate stands in for the process: it uses the process's descriptors, receives its
     * signals, and keeps no output or class records for the host. */
    bool foreground;
    AtollCaller caller;
    AtollSnapshotPlan snapshot;
} AtollSpec;

/* Whether the isolate has a caller and a process to itself, and is held to nothing that java is
 * not. It has java's default limits, and may leave the process fit for another such isolate. */
static inline bool atoll_spec_borrows_process(const AtollSpec *spec)
{
    return spec->caller.pid && spec->allow_jni && !spec->files.is_confined;
}

/* Checks vm_options, limits and that the kernel can enforce files.is_confined, without touching the
 * disk. */
bool atoll_spec_check(const AtollSpec *spec, AtollError *error);

/* The default limits that a spec would run with; it must pass atoll_spec_check. A limit is zero if
 * it has no default, or if the spec or its options set or influence it. */
AtollLimits atoll_spec_defaults(const AtollSpec *spec);

/* What a spec's options and properties say about its code. */
typedef struct {
    char *class_path; /* These two are NULL unless they are set. For free. */
    char *module_path;
    int source_release; /* From --source; or 0. */
    bool enables_preview;
    bool may_rewrite; /* An agent or a system class loader gets to see the main class first. */
} AtollCodePaths;

/* The spec must pass atoll_spec_check. False if out of memory; free the paths in either case. */
bool atoll_spec_code_paths(const AtollSpec *spec, AtollCodePaths *paths);

/* Copies spec and starts the program on a thread of its own. Fails if atoll_spec_check would, or
 * if the process is out of memory or threads; any later failure shows in the isolate's status.
 * context is passed to AtollOptions.notify, possibly before this returns. */
AtollIsolate *atoll_isolate_start(const AtollSpec *spec, void *context, AtollError *error);

/* Runs the isolate's shutdown hooks for up to grace_ns, then kills it. A later call can only
 * shorten the wait. Does nothing to an isolate that has ended. */
void atoll_isolate_stop(AtollIsolate *isolate, int64_t grace_ns);

/* Hands over a signal that the isolate's caller has caught for it. SIGQUIT prints its threads, or
 * has it listen for a tool that has asked for that. */
void atoll_isolate_signal(AtollIsolate *isolate, int number);

/* While gives_way is true, it gets about a tenth of a processor. Does nothing to an isolate that is
 * still booting, or ending. */
void atoll_isolate_give_way(AtollIsolate *isolate, bool gives_way);

/* Returns when the isolate has ended. Waits. */
void atoll_isolate_join(AtollIsolate *isolate);

/* Frees the handle of an ended isolate, with any output and records not yet drained. */
void atoll_isolate_release(AtollIsolate *isolate);

/* An isolate becomes EXITED, FAILED or STOPPED only once everything it held has been released, or
 * once AtollStatus.reason says that a thread is stuck. Only the few pages of a short program that
 * has EXITED follow a moment later. */
typedef enum {
    ATOLL_STARTING,
    ATOLL_RUNNING,
    ATOLL_EXITED,  /* The program ended by itself. */
    ATOLL_FAILED,  /* It never reached main, or the VM stopped it; see reason. */
    ATOLL_STOPPED, /* atoll_isolate_stop ended it. */
} AtollState;

/* Marks a duration or time of something that has not happened. */
#define ATOLL_NEVER INT64_C(-1)

enum { ATOLL_LIST_BYTES = 384 };

/* The host is notified of each change. */
typedef struct {
    /* Both are settled before the isolate is RUNNING or has a listener. The second says that the
     * snapshot was taken when the program had been ready. */
    bool is_restored;
    bool was_ready;
    bool has_unsaved;  /* A snapshot waits for atoll_isolate_save_snapshot. */
    uint32_t attempts; /* How many captures are over, whether or not they have succeeded. */
    char refusal[320]; /* Why it has not resumed the snapshot that it was given; or empty. */
    char failure[320]; /* Why the last capture has failed; or empty. */
} AtollSnapshotStatus;

typedef struct {
    AtollState state;
    bool has_exit_code; /* False while it runs, and if it was killed. */
    int exit_code;
    char reason[512]; /* Empty unless it failed or is stuck. */
    /* The limits and permissions that the isolate has run into, by name, separated by commas. */
    char limits_met[ATOLL_LIST_BYTES];
    int64_t started_at_ns; /* CLOCK_MONOTONIC. Records and profiles count from here. */
    int64_t main_at_ns;    /* CLOCK_MONOTONIC at the first bytecode of main, or ATOLL_NEVER. */
    uint64_t template_id;  /* Equal for isolates of one template and JDK; 0 until known. */
    char java_version[24]; /* Of its process's JDK, which an update may have changed. */
    uint64_t heap_used_bytes;
    uint64_t heap_committed_bytes;
    uint64_t heap_max_bytes;
    uint64_t metaspace_bytes;
    uint64_t native_bytes;
    bool is_hibernated; /* The host is notified when this changes. */
    /* The memory that it alone holds, as last measured: its heap, native memory and stacks, and the
     * cached pages of its file. */
    uint64_t resident_bytes;
    uint64_t hibernations;
    uint64_t wakes;
    uint32_t threads; /* Java threads that have an OS thread. */
    uint32_t daemon_threads;
    uint32_t peak_threads;
    /* Those known to wait for one another in a circle. The host is notified when this changes. */
    uint32_t deadlocked_threads;
    uint64_t threads_started;
    uint64_t classes_loaded; /* Since it started; the template's are not counted. */
    uint64_t classes_unloaded;
    uint64_t young_collections;
    uint64_t young_pause_ns;
    uint64_t full_collections;
    uint64_t full_pause_ns;
    uint64_t cpu_ns;
    uint64_t records_dropped;
    bool wants_input;       /* It has begun to use stdin_fd. The host is notified of that. */
    bool has_freed_process; /* It has borrowed the process, has ended, and has left no trace. */
    AtollSnapshotStatus snapshot;
} AtollStatus;

void atoll_isolate_status(AtollIsolate *isolate, AtollStatus *status);

/* With a process id, the path at which the JDK's tools look for a JVM. */
#define ATOLL_TOOL_SOCKET_STEM "/tmp/.java_pid"

/* Has a foreground isolate soon listen for jcmd and whatever else attaches to a JVM, from then on.
 * False if it does already, or -XX:+DisableAttachMechanism forbids it. */
bool atoll_isolate_listen_for_tools(AtollIsolate *isolate);

/* ---- Output ---- */

typedef enum { ATOLL_STDOUT = 1, ATOLL_STDERR = 2 } AtollStream;

typedef void AtollOutputVisitor(void *context, AtollStream stream, const char *data, size_t size);

/* Hands over, in order, what the program has written since the last call. As with a pipe, the
 * program blocks while too much is waiting. */
void atoll_isolate_drain_output(AtollIsolate *isolate, AtollOutputVisitor *visit, void *context);

/* Says that AtollSpec.output_ring has room again. Drain what never fitted only once the isolate has
 * ended. */
void atoll_isolate_resume_output(AtollIsolate *isolate);

/* ---- Listeners ---- */

/* An isolate's listeners beyond this many at once work, but are not reported. */
enum { ATOLL_MAX_LISTENERS = 1024 };

/* A TCP socket on which Java code has listened. */
typedef struct {
    char address[64];   /* In numbers. "0.0.0.0" takes any IPv4 connection, and "::" any at all. */
    uint16_t port;      /* As the program sees it. */
    uint16_t host_port; /* Where it really listens, at that address. */
    int64_t opened_at_ns;   /* CLOCK_MONOTONIC. */
    int64_t closed_at_ns;   /* 0 unless the program has closed it. */
    uint32_t thread_serial; /* Of the thread that listened: unique in the isolate, and never 0. */
    bool is_open;           /* False for all, once the isolate is ending. */
    bool is_for_agent;      /* It was opened while agents started, such as that for JMX. */
} AtollListener;

typedef void AtollListenerVisitor(void *context, const AtollListener *listener);

/* False if no listener has been opened or closed since the last call; the host is notified when one
 * is. Otherwise visits, oldest first, all that are open, and also those that have been
 * closed since then. Works after the isolate has ended too. */
bool atoll_isolate_drain_listeners(AtollIsolate *isolate, AtollListenerVisitor *visit,
                                   void *context);

/* Has an isolate with a port line soon change its listeners, and report there when it has. Does
 * nothing to one that is ending. */
void atoll_isolate_direct_ports(AtollIsolate *isolate, PortOrder order);

/* ---- Snapshots ----
 *
 * A hosted isolate that wants one notes the files that it uses, offers CRaC's API, and keeps
 * clients waiting until its first capture is over. One that is given a snapshot resumes it if that
 * is whole and still true, and otherwise starts as usual. A restored isolate has no template. */

/* Says that the program is ready. It is captured as soon as its start-up has died down, unless it
 * has been restored or has chosen a moment of its own. Either way `attempts` is soon above 0,
 * unless it was restored or it ends. */
void atoll_isolate_capture(AtollIsolate *isolate);

/* Writes the snapshot that waits to an empty file, which is open for reading too, and forgets it.
 * Does not sync. Works after the isolate has ended too. Returns 0 or an errno value: ENOSPC if it
 * would pass max_bytes, and ENOENT if none waits. Waits. */
int atoll_isolate_save_snapshot(AtollIsolate *isolate, int fd, uint64_t max_bytes);

/* ---- Class records ---- */

/* Times are from the start of the isolate. A number that does not apply is ATOLL_NEVER, and a
 * string NULL. origin, state and init_trigger are constants, spelled as in the HTTP API. */
typedef struct {
    int64_t id; /* From 1, unique in the isolate. */
    const char *name;
    const char *loader; /* A label that is unique in the isolate. */
    const char *loader_parent;
    const char *module;
    const char *source;
    int64_t size_bytes;
    const char *origin;
    const char *state;
    const char *error;
    int64_t self_ns; /* The sum of the five phases' self times. */

    int64_t start_ns;
    const char *thread;
    const char *loaded_by;
    /* If the loaded_by class has no record, the id of the nearest caller that has one. */
    int64_t loaded_by_id;
    int64_t load_ns;
    int64_t load_self_ns;
    /* In agents' transformers, as it loaded and since. This is no term of self_ns: the time also
     * counts as its load's, or as that of the code which had it redefined. */
    int64_t transform_ns;

    int64_t link_start_ns; /* Verification, then preparation, with the loads they caused. */
    int64_t link_ns;
    const char *link_thread;
    int64_t verify_ns;
    int64_t prepare_ns;
    int64_t resolve_ns;

    int64_t init_start_ns;
    const char *init_thread;
    int64_t init_ns;
    int64_t init_self_ns;
    int64_t init_cpu_ns;
    int64_t init_wait_ns;
    const char *init_trigger;
    const char *triggered_by;
    int64_t triggered_by_id; /* As loaded_by_id. */
    const char *trigger_site;

    int64_t thread_id; /* These three are unique in the isolate, and the same in its profiles. */
    int64_t link_thread_id;
    int64_t init_thread_id;
    int64_t
        load_stack; /* The calls that caused the phase, as a frame of the isolate's stack log. */
    int64_t init_stack;
} AtollClassRecord;

typedef void AtollRecordVisitor(void *context, const AtollClassRecord *record);

/* A piece of the log (see base/stack_log.h) that holds the stacks of class records. It is made of
 * whole entries, and `position` bytes of the log come before it. */
typedef void AtollStacksVisitor(void *context, uint64_t position, const char *data, size_t size);

/* Hands over what has happened since the last call; one thread at a time may call. Each record is
 * delivered whole once. Later changes to it arrive as records with the same id and a NULL name, in
 * which a member that is ATOLL_NEVER or NULL keeps its earlier value. Poll while this returns true,
 * and drain after the isolate has ended. False means that there was nothing, and that the next
 * change will be notified. */
bool atoll_isolate_drain_records(AtollIsolate *isolate, AtollRecordVisitor *visit,
                                 AtollStacksVisitor *visit_stacks, void *context);

/* The log of stacks lags behind the records until the isolate goes idle or ends. After this call,
 * a drain hands over all of it so far. Waits. */
void atoll_isolate_name_stacks(AtollIsolate *isolate);

/* Hands over, as changes, the times so far of the initialisers that are still running. */
void atoll_isolate_open_records(AtollIsolate *isolate, AtollRecordVisitor *visit, void *context);

/* Lists the classes that came with the isolate's template. Works after the isolate has ended
 * too. */
void atoll_isolate_template_classes(AtollIsolate *isolate, AtollRecordVisitor *visit,
                                    void *context);

/* ---- Profiles. Waits. ----
 *
 * While an isolate has a profile, each of its threads accounts for all its time in samples. An
 * isolate that keeps class records begins with one. These work after it has ended too. */

typedef uint32_t AtollProfileId;
enum { ATOLL_PROFILE_OF_START = 1 };

/* 0 when out of memory. Profiles that overlap may have the same id, and the same log. */
AtollProfileId atoll_profile_begin(AtollIsolate *isolate);

/* Returns the log so far (see base/stack_log.h), for free. NULL if there is no such profile, or
 * when out of memory. To see the waits that are not over it pauses the isolate, if that can be done
 * within patience_ns. That wakes no hibernated isolate. */
char *atoll_profile_read(AtollIsolate *isolate, AtollProfileId id, int64_t patience_ns,
                         size_t *size);

/* Call once for each profile, unless the isolate is released first. */
void atoll_profile_end(AtollIsolate *isolate, AtollProfileId id);

/* ---- Inspection. Waits. ----
 *
 * Each of these pauses the isolate. The call fails if the isolate is not running, or has not paused
 * within patience_ns; in that case the isolate is left to run on. */

typedef struct {
    uint64_t heap_before_bytes;
    uint64_t heap_after_bytes;
    uint64_t pause_ns;
    uint64_t classes_unloaded;
} AtollCollection;

bool atoll_isolate_collect(AtollIsolate *isolate, int64_t patience_ns, AtollCollection *result);

typedef struct {
    const char *class_name;
    const char *method;
    const char *file; /* NULL if unknown. */
    int line;         /* Negative if unknown. */
    bool native;
} AtollFrame;

typedef struct {
    int64_t id;
    const char *name;
    const char *state; /* A constant of Thread.State. */
    bool daemon;
    bool is_virtual;
    int64_t carrier_id;       /* The thread on which a virtual one runs, or ATOLL_NEVER. */
    uint64_t left_out;        /* For the last thread: how many more virtual ones there are. */
    const AtollFrame *frames; /* Innermost first. */
    size_t frame_count;
    AtollStrings monitors;     /* The objects that it has locked. */
    AtollStrings initializing; /* The classes whose initialisation lock it holds. */
    const char *wait_kind;     /* "monitor", "class_init", "wait", "park", or NULL. */
    const char *wait_object;   /* The object or class that it waits for. */
    int64_t wait_owner_id;     /* The thread that holds wait_object, or ATOLL_NEVER. */
    int deadlock;              /* Threads in the same cycle share a number above 0. */
} AtollThread;

typedef void AtollThreadVisitor(void *context, const AtollThread *thread);
bool atoll_isolate_threads(AtollIsolate *isolate, int64_t patience_ns, AtollThreadVisitor *visit,
                           void *context);

/* The same as text, in the layout of what follows the heading of java's thread dumps. */
bool atoll_isolate_print_threads(AtollIsolate *isolate, int64_t patience_ns, FILE *out);

typedef struct {
    const char *label;
    const char *parent;     /* NULL for the bootstrap loader. */
    const char *class_name; /* Likewise. */
    uint64_t classes;
    uint64_t template_classes; /* Those among them that came with the template. */
    uint64_t metaspace_bytes;
} AtollLoader;

typedef void AtollLoaderVisitor(void *context, const AtollLoader *loader);
bool atoll_isolate_loaders(AtollIsolate *isolate, int64_t patience_ns, AtollLoaderVisitor *visit,
                           void *context);

typedef struct {
    const char *class_name;
    const char *loader;
    uint64_t instances;
    uint64_t size_bytes;
    int64_t retained_bytes; /* What would be freed with them all; or ATOLL_NEVER. */
} AtollHeapEntry;

/* One object, and what would be freed with it. */
typedef struct {
    const AtollHeapEntry *type;
    uint64_t size_bytes;
    uint64_t retained_bytes;
    AtollStrings path; /* The references that lead to it from a root, in words. */
} AtollRetainer;

/* Both lists are largest first. Only strong references retain. */
typedef struct {
    const AtollHeapEntry *classes;
    size_t class_count;
    const AtollRetainer *retainers;
    size_t retainer_count;
    int64_t retained_bytes; /* By the roots; ATOLL_NEVER if retained sizes were not found. */
    const char *refusal;    /* Why not, if they were asked for; or NULL. */
    uint64_t pause_ns;
} AtollHeap;

/* Collects, then counts what is left by class. The retainers are found after the pause. This and
 * the next give up soon after another thread has set *is_abandoned. */
typedef void AtollHeapVisitor(void *context, const AtollHeap *heap);
bool atoll_isolate_heap(AtollIsolate *isolate, int64_t patience_ns, bool finds_retainers,
                        const _Atomic bool *is_abandoned, AtollHeapVisitor *visit, void *context);

/* Collects, then writes an HPROF dump to a regular file, all in one pause. If this returns true,
 * *error is 0 or the errno value of a write that failed; ENOSPC if the dump would pass max_bytes;
 * ECANCELED if the isolate is ending or the dump was abandoned. */
bool atoll_isolate_dump_heap(AtollIsolate *isolate, int64_t patience_ns, int fd, uint64_t max_bytes,
                             const _Atomic bool *is_abandoned, int *error);

#endif
