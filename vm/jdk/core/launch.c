/* Running a program from its main class to its exit, as java's launcher does. */
#include <string.h>
#include <unistd.h>

#include "base/descriptor_limit.h"
#include "classes/dispatch.h"
#include "classes/image.h"
#include "classes/link.h"
#include "classes/loader.h"
#include "host/snapshot/moment.h"
#include "host/template.h"
#include "jdk/core/fix_up.h"
#include "jdk/core/launch.h"
#include "jdk/core/reports.h"
#include "jdk/instrument/agents.h"
#include "jdk/instrument/attach_listener.h"
#include "jdk/lang/build.h"
#include "jdk/lang/invocation.h"
#include "jdk/management/agent.h"
#include "jdk/management/gc_log.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/caller.h"
#include "runtime/resources/stdio.h"
#include "runtime/threads/threads.h"

#define LAUNCHER_PACKAGE "jdk.compiler/com.sun.tools.javac.launcher."
#define HELPER_CLASS "sun/launcher/LauncherHelper"
#define SHUTDOWN_CLASS "java/lang/Shutdown"

/* As sun.launcher.LauncherHelper numbers them. */
enum { MODE_CLASS = 1, MODE_JAR, MODE_MODULE, MODE_SOURCE };

static void print(Thread *t, int fd, const char *line)
{
    if (line)
        stdio_write(t, fd, line, strlen(line));
}

static void print_template_classes(Thread *t)
{
    const Template *template = t->isolate->template;
    double seconds = (double)(clock_now() - t->isolate->started_at) / NS_PER_SECOND;
    for (uint32_t i = 0; i < template->record_count && !exception_pending(t); i++) {
        HANDLE_SCOPE(t);
        print(t, STDOUT_FILENO,
              scratch_printf(t, "[%.3fs][info][class,load] %s source: template\n", seconds,
                             template->records[i].name));
    }
}

static const Class *load_main_class(Thread *t, const AtollSpec *spec)
{
    int mode = spec->main_class ? MODE_CLASS
               : spec->jar      ? MODE_JAR
               : spec->module   ? MODE_MODULE
                                : MODE_SOURCE;
    const char *const targets[] = {NULL, spec->main_class, spec->jar, spec->module,
                                   release_is(UP_TO_21) ? LAUNCHER_PACKAGE "Main"
                                                        : LAUNCHER_PACKAGE "SourceLauncher"};
    Object *target = string_new(t, targets[mode]);
    const Object *mirror =
        call_static(t, HELPER_CLASS, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;",
                    true, mode, target)
            .l;
    return mirror ? mirror_class(mirror) : NULL;
}

static Handle make_arguments(Thread *t, const AtollSpec *spec)
{
    size_t first = spec->source_file != NULL;
    Handle array = build_array(t, known.string, (int64_t)(first + spec->args.count));
    for (size_t i = 0; i < first + spec->args.count && !exception_pending(t); i++)
        build_element(t, array, i,
                      string_new(t, i < first ? spec->source_file : spec->args.items[i - first]));
    return array;
}

typedef struct {
    bool is_static;
    bool has_arguments;
} MainForm;

/* Of the method that checkAndLoadMain has chosen. */
static MainForm main_form(Thread *t)
{
    enum { WITHOUT_ARGUMENTS = 1, NOT_STATIC = 2 };
    const Class *helper = loader_find_loaded(t, NULL, HELPER_CLASS);
    if (release_is(IN_25))
        return (MainForm){*(bool *)native_static(t, helper, "isStaticMain"),
                          !*(bool *)native_static(t, helper, "noArgMain")};
    int32_t type = release_is(IN_21) ? *(int32_t *)native_static(t, helper, "mainType") : 0;
    return (MainForm){!(type & NOT_STATIC), !(type & WITHOUT_ARGUMENTS)};
}

static void call_main(Thread *t, const Class *cls, Handle arguments)
{
    isolate_mark_running(t->isolate);
    t->library.role = ROLE_MAIN;
    MainForm form = main_form(t);
    const char *descriptor = form.has_arguments ? "([Ljava/lang/String;)V" : "()V";
    if (form.is_static) {
        call_method(t, dispatch_lookup(cls, "main", descriptor),
                    &(Value){.l = handle_get(arguments)});
        return;
    }
    Handle instance = handle_new(t, invocation_allocate(t, cls, TRIGGER_MAIN));
    call_constructor(t, handle_get(instance), "()V");
    call_virtual(t, handle_get(instance), "main", descriptor, handle_get(arguments));
}

static void run_main(Thread *t)
{
    HANDLE_SCOPE(t);
    const AtollSpec *spec = &t->isolate->options->spec;
    const Class *cls = load_main_class(t, spec);
    if (!cls) {
        if (!exception_is_death(t)) {
            Handle thrown = handle_new(t, exception_catch(t));
            print(
                t, STDERR_FILENO,
                "Error: A JNI error has occurred, please check your installation and try again\n");
            exception_raise(t, handle_get(thrown));
        }
        return;
    }
    if (t->isolate->options->task == TASK_DRY_RUN)
        return;
    Handle arguments = make_arguments(t, spec);
    t->library.role = ROLE_INITIALIZE_MAIN;
    if (!exception_pending(t) && class_initialize(t, cls, TRIGGER_MAIN))
        call_main(t, cls, arguments);
}

static void print_notices(Thread *t)
{
    static const char *const variables[] = {OPTIONS_FIRST_VARIABLE, OPTIONS_LAST_VARIABLE};
    HANDLE_SCOPE(t);
    const Options *options = t->isolate->options;
    const char *given = options_env(options, OPTIONS_LAUNCHER_VARIABLE);
    if (given && !options_have_launcher(options))
        print(t, STDERR_FILENO,
              scratch_printf(t, "NOTE: Picked up " OPTIONS_LAUNCHER_VARIABLE ": %s\n", given));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = options_env(options, variables[i]);
        if (value)
            print(t, STDERR_FILENO, scratch_printf(t, "Picked up %s: %s\n", variables[i], value));
    }
    report_options(t);
}

/* The host redacts secrets in the settings line by line, so the VM's own notices are held back
 * meanwhile: one could split a line. */
static void show_settings(Thread *t)
{
    const Options *options = t->isolate->options;
    stdio_defer_announcements(t->isolate, true);
    call_static(t, HELPER_CLASS, "showSettings", "(ZLjava/lang/String;JJJ)V", true,
                string_new(t, options->show_settings), INT64_C(0), (int64_t)options->heap_bytes,
                (int64_t)options->stack_bytes);
    stdio_defer_announcements(t->isolate, false);
}

static void run_task(Thread *t)
{
    const Options *options = t->isolate->options;
    const AtollSpec *spec = &options->spec;
    if (options->show_settings)
        show_settings(t);
    if (exception_pending(t))
        return;
    if (options->task == TASK_LIST_MODULES)
        call_static(t, HELPER_CLASS, "listModules", "()V");
    else if (options->task == TASK_DESCRIBE_MODULE)
        call_static(t, HELPER_CLASS, "describeModule", "(Ljava/lang/String;)V",
                    string_new(t, options->described_module));
    else if (options->task != TASK_BOOT &&
             (spec->main_class || spec->jar || spec->module || spec->source_file))
        run_main(t);
}

static void report_failed_boot(Thread *t)
{
    HANDLE_SCOPE(t);
    Handle thrown = handle_new(t, exception_catch(t));
    if (handle_get(thrown))
        print(t, STDERR_FILENO,
              scratch_printf(t, "Error occurred during initialization of VM\n%s\n",
                             library_describe_throwable(t, thrown)));
}

/* False if one has failed, and has said why. */
static bool start_agents(Thread *t)
{
    Listeners *listeners = &t->isolate->resources.listeners;
    listeners->are_for_agents = true;
    attach_listener_prepare(t);
    bool have_started = agents_start(t) && management_agent_start(t);
    listeners->are_for_agents = false;
    return have_started;
}

static void await_others(Thread *t, int status)
{
    t->library.role = status ? ROLE_AWAIT_OTHERS_FAILED : ROLE_AWAIT_OTHERS;
    bool is_last = !exception_pending(t) && threads_await_last(t);
    t->library.role = ROLE_NONE;
    if (is_last)
        call_static(t, SHUTDOWN_CLASS, "shutdown", "()V");
    /* The heap was full. The other threads must still be waited for. */
    else if (exception_catch(t))
        threads_await_last(t);
    gc_log_flush(t);
    isolate_halt(t, status);
}

static void end_program(Thread *t)
{
    int status = exception_pending(t);
    library_detach_thread(t);
    if (!exception_pending(t))
        library_attach_thread(t, "DestroyJavaVM", true);
    await_others(t, status);
}

void launch_resume(Thread *t, const Method *called)
{
    HANDLE_SCOPE(t);
    ThreadRole role = t->library.role;
    if (role == ROLE_AWAIT_OTHERS || role == ROLE_AWAIT_OTHERS_FAILED) {
        await_others(t, role == ROLE_AWAIT_OTHERS_FAILED);
        return;
    }
    if (role == ROLE_INITIALIZE_MAIN && !exception_pending(t)) {
        Handle arguments = make_arguments(t, &t->isolate->options->spec);
        if (!exception_pending(t))
            call_main(t, called->holder, arguments);
    }
    end_program(t);
}

void library_run_program(Thread *t)
{
    const Options *options = t->isolate->options;
    if (options->kind == ISOLATE_FOREGROUND && !options->keeps_descriptor_limit)
        descriptor_limit_raise();
    if (options_have_caller(options) && !caller_begin(t, image_jdk_dir())) {
        isolate_fail(t->isolate, "its caller has gone");
        return;
    }
    print_notices(t);
    if (options->verbose_class)
        print_template_classes(t);
    if (exception_pending(t) || !fix_up(t)) {
        report_failed_boot(t);
        isolate_halt(t, 1);
        return;
    }
    isolate_mark_booted(t->isolate);
    moment_note_boot(t->isolate);
    gc_log_start(t);
    if (!start_agents(t)) {
        isolate_halt(t, 1);
        return;
    }
    run_task(t);
    end_program(t);
}

void library_request_exit(Thread *t, intptr_t status)
{
    if (library_attach_thread(t, "SIGTERM handler", false))
        call_static(t, SHUTDOWN_CLASS, "exit", "(I)V", (int)status);
    isolate_halt(t, (int)status);
}
