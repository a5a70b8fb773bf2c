#include "server/serve.h"

#include "admin/admin.h"
#include "admin/support/error.h"
#include "base/container.h"
#include "base/descriptor_limit.h"
#include "server/jdk_tools.h"
#include "server/minimums.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    int argc; /* The flags, which a reload applies again. */
    char **argv;
    Admin *admin;
    sigset_t signals;

    WorkerTask reload;
    bool reloading;
    bool reload_again;
    bool loaded;
    Config config;
    ConfigError error;

    WorkerTask answer;
    bool answering;
} Server;

static void print_usage(void)
{
    puts("Usage: atoll serve [OPTIONS]\n\n"
         "Runs the server in the foreground. SIGHUP rereads the config file, SIGQUIT logs every\n"
         "isolate's threads, and SIGTERM unloads every isolate and exits.\n\n"
         "Options:\n"
         "  --config FILE              Settings, and programs to run");
    settings_print_flags(stdout);
    puts("\nAn option such as --data-dir is also the variable ATOLL_DATA_DIR, and the key data_dir "
         "in\n"
         "the config file.\n\n"
         "Example:\n"
         "  atoll serve --listen 127.0.0.1:7070 --data-dir /var/lib/atoll");
}

static void start_reload(Server *server);

static void read_config(WorkerTask *task)
{
    Server *server = CONTAINER_OF(task, Server, reload);
    server->loaded = config_load(&server->config, server->argc, server->argv, &server->error);
}

static void apply_config(WorkerTask *task)
{
    Server *server = CONTAINER_OF(task, Server, reload);
    if (server->loaded && admin_reconfigure(server->admin, &server->config, &server->error))
        log_line("reloaded the configuration");
    else
        log_line("the configuration is unchanged: %s", server->error.message);
    config_free(&server->config);
    server->reloading = false;
    if (server->reload_again)
        start_reload(server);
}

static void start_reload(Server *server)
{
    server->reload_again = server->reloading;
    if (server->reloading)
        return;
    server->reloading = true;
    server->reload = (WorkerTask){.work = read_config, .done = apply_config};
    workers_submit(admin_workers(server->admin), LANE_FILES, &server->reload);
}

/* Any isolate could connect to the socket in the tool's place, so the dumps go to the log
 * instead. */
static void point_to_log(FILE *out, void *unused)
{
    (void)unused;
    fputs("Atoll writes the thread dumps of its isolates to its log.\n", out);
}

static void answer_tool(WorkerTask *task)
{
    (void)task;
    jdk_tools_answer(point_to_log, NULL);
}

static void end_answer(WorkerTask *task)
{
    CONTAINER_OF(task, Server, answer)->answering = false;
}

static void dump_threads(Server *server)
{
    admin_dump_threads(server->admin);
    if (server->answering)
        return;
    server->answering = true;
    server->answer = (WorkerTask){.work = answer_tool, .done = end_answer};
    workers_submit(admin_workers(server->admin), LANE_INSPECT, &server->answer);
}

static void on_signal(evutil_socket_t fd, short what, void *argument)
{
    (void)what;
    Server *server = argument;
    struct signalfd_siginfo signal;
    if (read(fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGHUP)
        start_reload(server);
    else if (signal.ssi_signo == SIGQUIT)
        dump_threads(server);
    else
        admin_shut_down(server->admin);
}

/* Ignores the signals that would end the process by default and mean nothing to a server. */
static void ignore_stray_signals(void)
{
    static const int strays[] = {SIGUSR1, SIGUSR2, SIGPIPE,   SIGALRM, SIGVTALRM, SIGPROF,
                                 SIGIO,   SIGPWR,  SIGSTKFLT, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++)
        signal(strays[i], SIG_IGN);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        signal(number, SIG_IGN);
}

/* A signal handler could run on an isolate's thread, which has a different descriptor table. So the
 * signals are blocked before any thread exists, and read from a descriptor. */
static void hold_signal(Server *server, int number)
{
    sigaddset(&server->signals, number);
    sigprocmask(SIG_BLOCK, &server->signals, NULL);
}

/* Since Linux 6.17, each process has its own hash table of futex waiters, sized by the number of
 * processors: 16 chains for two processors. Each wake-up would then walk past hundreds of sleeping
 * isolates. An older kernel has one large table, and refuses the call. */
static void widen_futex_table(void)
{
    enum { FUTEX_HASH = 78, SET_SLOTS = 1, SLOTS = 8192 }; /* PR_FUTEX_HASH_SET_SLOTS(2const) */
    prctl(FUTEX_HASH, (unsigned long)SET_SLOTS, (unsigned long)SLOTS, 0UL, 0UL);
}

static bool serve(Server *server, struct event_base *base)
{
    server->admin = admin_open(base, &server->config, &server->error);
    config_free(&server->config);
    if (!server->admin)
        return false;
    printf("listening on %s\n", admin_url(server->admin));
    fflush(stdout);
    event_base_dispatch(base);
    if (!admin_close(server->admin))
        _exit(EXIT_FAILURE);
    return true;
}

static bool check_host(Server *server)
{
    AtollError cause;
    return (minimums_check(TO_SERVE, &cause) && atoll_check_kernel(&cause)) ||
           config_fail(&server->error, "%s", cause.message);
}

static bool serve_with_signals(Server *server)
{
    hold_signal(server, SIGINT);
    hold_signal(server, SIGTERM);
    int fd = signalfd(-1, &server->signals, SFD_CLOEXEC | SFD_NONBLOCK);
    struct event_base *base = fd >= 0 ? event_base_new() : NULL;
    struct event *signals =
        base ? event_new(base, fd, EV_READ | EV_PERSIST, on_signal, server) : NULL;
    bool ok = signals && event_add(signals, NULL) == 0
                  ? serve(server, base)
                  : config_fail(&server->error, "cannot start the event loop: %s", strerror(errno));
    if (signals)
        event_free(signals);
    if (base)
        event_base_free(base);
    return ok;
}

int command_serve(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
            print_usage();
            return EXIT_SUCCESS;
        }
    }
    Server server = {.argc = argc - 1, .argv = argv + 1};
    sigemptyset(&server.signals);
    hold_signal(&server, SIGHUP);
    hold_signal(&server, SIGQUIT);
    jdk_tools_invite();
    ignore_stray_signals();
    descriptor_limit_raise();
    widen_futex_table();
    int status = EXIT_USAGE;
    if (config_load(&server.config, server.argc, server.argv, &server.error))
        status = check_host(&server) && serve_with_signals(&server) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "atoll serve: %s\n", server.error.message);
    config_free(&server.config);
    return status;
}
