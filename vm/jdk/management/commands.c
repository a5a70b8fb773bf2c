#include "jdk/management/commands.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gc/survey.h"
#include "host/heap/histogram.h"
#include "host/thread_text.h"
#include "jdk/management/flags.h"
#include "jdk/native.h"
#include "os/clock.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/timing/phases.h"

#define VIRTUAL_THREAD_COMMANDS "jdk/internal/vm/JcmdVThreadCommands"

enum { KIB = 1024 };

/* A system property as it was when the program started, in scratch memory. */
static const char *initial_property(Thread *t, const char *key)
{
    const Object *value = call_static(t, "jdk/internal/misc/VM", "getSavedProperty",
                                      "(Ljava/lang/String;)Ljava/lang/String;", string_new(t, key))
                              .l;
    const char *text = value ? string_to_utf8(t, value, NULL) : NULL;
    return text ? text : "";
}

/* The process's time zone is not the isolate's, so this is UTC. */
static void print_time(FILE *out, const char *format, int64_t now)
{
    char text[32];
    strftime(text, sizeof text, format, gmtime_r(&(time_t){now / NS_PER_SECOND}, &(struct tm){0}));
    fputs(text, out);
}

/* bytes is NULL if the method that should have made them has thrown. */
static void print_bytes(FILE *out, const Object *bytes)
{
    if (bytes)
        fwrite(ARRAY_DATA(bytes, const char), 1, (size_t)array_length(bytes), out);
}

/* ---- The heap ---- */

static void print_histogram(Thread *t, FILE *out, const char *const *values)
{
    HeapHistogram histogram;
    HistogramRow total = {0};
    safepoint_begin(t);
    survey_and_resume(t, !values[0], histogram_take, &histogram);
    fputs(" num     #instances         #bytes  class name (module)\n"
          "-------------------------------------------------------\n",
          out);
    for (size_t i = 0; i < histogram.count; i++) {
        const HistogramRow *row = &histogram.rows[i];
        char name[PHASES_TEXT_BYTES];
        char module[PHASES_TEXT_BYTES];
        describe_class_into(row->cls, name, sizeof name);
        describe_module_into(t, row->cls, module, sizeof module);
        fprintf(out, "%4zu: %13" PRIu64 "  %13" PRIu64 "  %s", i + 1, row->instances,
                row->size_bytes, name);
        fprintf(out, *module ? " (%s)\n" : "\n", module);
        total.instances += row->instances;
        total.size_bytes += row->size_bytes;
    }
    fprintf(out, "Total %13" PRIu64 "  %13" PRIu64 "\n", total.instances, total.size_bytes);
    if (!histogram.rows)
        exception_throw_out_of_memory(t, "C heap space");
    free(histogram.rows);
}

static void print_generation(FILE *out, const char *name, uint64_t committed, uint64_t used)
{
    fprintf(out, "%s total %" PRIu64 "K, used %" PRIu64 "K\n", name, committed / KIB, used / KIB);
}

static void print_heap_info(Thread *t, FILE *out, UNUSED const char *const *values)
{
    HeapUsage heap = heap_usage(t->isolate->heap);
    uint64_t classes = t->isolate->classes.metaspace_bytes / KIB;
    bool is_terse = release_is(IN_25);
    print_generation(out, is_terse ? "DefNew    " : " def new generation  ",
                     heap.young_committed_bytes, heap.young_used_bytes);
    print_generation(out, is_terse ? "Tenured   " : " tenured generation  ",
                     heap.committed_bytes - heap.young_committed_bytes,
                     heap.used_bytes - heap.young_used_bytes);
    if (!is_terse)
        fprintf(out,
                " Metaspace       used %" PRIu64 "K, committed %" PRIu64 "K, reserved %" PRIu64
                "K\n",
                classes, classes, classes);
}

/* As in java, -XX:+DisableExplicitGC does not hold for this. */
static void collect(Thread *t, UNUSED FILE *out, UNUSED const char *const *values)
{
    heap_collect(t);
}

static void run_finalization(Thread *t, UNUSED FILE *out, UNUSED const char *const *values)
{
    call_static(t, JDK_SYSTEM, "runFinalization", "()V");
}

/* ---- Threads ---- */

static void print_threads(Thread *t, FILE *out, const char *const *values)
{
    print_time(out, "%Y-%m-%d %H:%M:%S\n", clock_read(CLOCK_REALTIME));
    fprintf(out, "Full thread dump %s", initial_property(t, "java.vm.name"));
    fprintf(out, " (%s", initial_property(t, "java.vm.version"));
    fprintf(out, " %s):\n", initial_property(t, "java.vm.info"));
    if (exception_pending(t))
        return;
    ThreadDump dump = {.lists_synchronizers = values[0] != NULL};
    safepoint_begin(t);
    thread_dump_take_and_resume(t, &dump);
    if (!dump.has_failed)
        thread_text_print(out, &dump);
    space_free(dump.space);
    if (dump.has_failed)
        exception_throw_out_of_memory(t, "C heap space");
}

/* The class library writes the file, so the isolate's confinement holds. */
static void dump_threads(Thread *t, FILE *out, const char *const *values)
{
    bool is_json = values[1] && strcmp(values[1], "json") == 0;
    print_bytes(
        out, call_static(t, "jdk/internal/vm/ThreadDumper",
                         is_json ? "dumpThreadsToJson" : "dumpThreads", "(Ljava/lang/String;Z)[B",
                         string_from_utf8(t, values[2], strlen(values[2])), values[0] != NULL)
                 .l);
}

static void print_pollers(Thread *t, FILE *out, UNUSED const char *const *values)
{
    print_bytes(out, call_static(t, VIRTUAL_THREAD_COMMANDS, "printPollers", "()[B").l);
}

static void print_scheduler(Thread *t, FILE *out, UNUSED const char *const *values)
{
    print_bytes(out, call_static(t, VIRTUAL_THREAD_COMMANDS, "printScheduler", "()[B").l);
}

/* ---- The VM ---- */

static void print_command_line(Thread *t, FILE *out, UNUSED const char *const *values)
{
    AtollStrings arguments = t->isolate->options->arguments;
    fputs("VM Arguments:\n", out);
    for (size_t i = 0; i < arguments.count; i++)
        fprintf(out, "%s%s %s", i ? "" : "jvm_args: ", arguments.items[i],
                i + 1 < arguments.count ? "" : "\n");
    fprintf(out, "java_command: %s\n", initial_property(t, "sun.java.command"));
    const char *class_path = initial_property(t, "java.class.path");
    fprintf(out, "java_class_path (initial): %s\n", *class_path ? class_path : "<not set>");
    fputs("Launcher Type: SUN_STANDARD\n", out);
}

static bool print_flag_row(void *out, const Flag *flag, const char *value, FlagOrigin origin)
{
    char text[FLAG_LINE_BYTES];
    flag_format_row(text, flag, value, origin);
    return fputs(text, out) >= 0;
}

static bool print_flag_option(void *out, const Flag *flag, const char *value, FlagOrigin origin)
{
    char text[FLAG_LINE_BYTES];
    flag_format_option(text, flag, value, origin);
    return fputs(text, out) >= 0;
}

static void print_flags(Thread *t, FILE *out, const char *const *values)
{
    fputs(values[0] ? "[Global flags]\n" : "", out);
    live_flags_visit(t, values[0] ? print_flag_row : print_flag_option, out);
    fputs(values[0] ? "" : "\n", out);
}

static void set_flag(Thread *t, FILE *out, const char *const *values)
{
    LiveFlag flag;
    if (!live_flag_find(t, values[0], &flag)) {
        fprintf(out, "flag %s does not exist\n", values[0]);
        return;
    }
    const char *fault = live_flag_set(t, values[0], values[1]);
    if (fault)
        fprintf(out, "%s\n", fault);
}

static void print_properties(Thread *t, FILE *out, UNUSED const char *const *values)
{
    print_bytes(
        out,
        call_static(t, "jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B").l);
}

static void print_uptime(Thread *t, FILE *out, const char *const *values)
{
    int64_t now = clock_read(CLOCK_REALTIME);
    if (values[0]) {
        print_time(out, "%Y-%m-%dT%H:%M:%S", now);
        fprintf(out, ".%03d+0000: ", (int)(now % NS_PER_SECOND / NS_PER_MS));
    }
    fprintf(out, "%.3f s\n", (double)(clock_now() - t->isolate->started_at) / NS_PER_SECOND);
}

static void print_version(Thread *t, FILE *out, UNUSED const char *const *values)
{
    fprintf(out, "%s", initial_property(t, "java.vm.name"));
    fprintf(out, " version %s\nJDK %.*s\n", initial_property(t, "java.vm.version"),
            (int)strcspn(library_version(), "-"), library_version());
}

/* ---- Help ---- */

const char *argument_type_name(const CommandArgument *argument)
{
    static const char *const names[] = {
        [ARGUMENT_BOOLEAN] = "BOOLEAN", [ARGUMENT_INT] = "INT", [ARGUMENT_STRING] = "STRING"};
    return names[argument->type];
}

const char *argument_default(const CommandArgument *argument)
{
    static const char *const defaults[] = {
        [ARGUMENT_BOOLEAN] = "false", [ARGUMENT_INT] = "0", [ARGUMENT_STRING] = NULL};
    return defaults[argument->type];
}

static void print_arguments(FILE *out, const DiagnosticCommand *command, bool options,
                            const char *heading)
{
    for (const CommandArgument *argument = command->arguments; argument->name; argument++) {
        if (argument_is_option(argument) != options)
            continue;
        const char *standard = argument_default(argument);
        fprintf(out, "%s\t%s : %s %s (%s, %s)\n", heading, argument->name,
                argument->is_mandatory ? "" : "[optional]", argument->description,
                argument_type_name(argument), standard ? standard : "no default value");
        heading = "";
    }
}

static void print_syntax(FILE *out, const DiagnosticCommand *command)
{
    const CommandArgument *first = command->arguments;
    if (!first->name) {
        fprintf(out, "\nSyntax: %s\n", command->name);
        return;
    }
    fprintf(out, "\nSyntax : %s %s", command->name, argument_is_option(first) ? "[options]" : "");
    for (const CommandArgument *argument = first; argument->name; argument++)
        if (!argument_is_option(argument))
            fprintf(out, argument->is_mandatory ? " <%s>" : " [<%s>]", argument->name);
    fputc('\n', out);
    print_arguments(out, command, false, "\nArguments:\n");
    print_arguments(out, command, true,
                    "\nOptions: (options must be specified using the <key> or <key>=<value> "
                    "syntax)\n");
}

static void print_help_on(FILE *out, const char *name)
{
    const DiagnosticCommand *command = command_find(name);
    if (!command) {
        fprintf(out, "Help unavailable : '%s' : No such command\n", name);
        return;
    }
    const CommandPermission *permission = &command->permission;
    fprintf(out, "%s\n%s\n\nImpact: %s\n", name, command->description, command->impact);
    if (permission->class_name && release_is(IN_17))
        fprintf(out, "\nPermission: %s(%s%s%s)\n", permission->class_name, permission->name,
                permission->action ? ", " : "", permission->action ? permission->action : "");
    print_syntax(out, command);
}

static void print_help(UNUSED Thread *t, FILE *out, const char *const *values)
{
    if (values[0]) {
        EACH_COMMAND (command)
            fprintf(out, "%s\n\t%s\n\n", command->name, command->description);
    } else if (values[1]) {
        print_help_on(out, values[1]);
    } else {
        fputs("The following commands are available:\n", out);
        EACH_COMMAND (command)
            fprintf(out, "%s\n", command->name);
        fputs("\nFor more information about a specific command use 'help <command>'.\n", out);
    }
}

/* ---- The table. A command's options come before its other arguments. ---- */

#define MANAGEMENT(name) .permission = {"java.lang.management.ManagementPermission", name, NULL}
#define PROPERTY(name) .permission = {"java.util.PropertyPermission", name, "read"}

static const DiagnosticCommand commands[] = {
    {"GC.class_histogram", print_histogram, "Counts the heap's objects by class.",
     "High: Depends on Java heap size and content.", MANAGEMENT("monitor"),
     .arguments = {{"-all", ARGUMENT_BOOLEAN, .description = "Count unreachable objects too"},
                   {"-parallel", ARGUMENT_INT, .description = "Ignored, since one thread counts"}}},
    {"GC.heap_info", print_heap_info, "Shows how full the heap is.", "Medium",
     MANAGEMENT("monitor")},
    {"GC.run", collect, "Runs a full collection.",
     .impact = "Medium: Depends on Java heap size and content."},
    {"GC.run_finalization", run_finalization, "Runs the finalizers that are due.",
     .impact = "Medium: Depends on Java content."},
    {"Thread.dump_to_file", dump_threads,
     "Writes the stacks of platform and virtual threads to a file.",
     "Medium: Depends on the number of threads.", MANAGEMENT("monitor"),
     .arguments = {{"-overwrite", ARGUMENT_BOOLEAN, .description = "Replace the file if it exists"},
                   {"-format", ARGUMENT_STRING, .description = "plain or json"},
                   {"filepath", ARGUMENT_STRING, "The file", .is_mandatory = true}},
     .only = FROM_21},
    {"Thread.print", print_threads, "Shows each thread's stack and locks, and any deadlocks.",
     "Medium: Depends on the number of threads.", MANAGEMENT("monitor"),
     .arguments = {{"-l", ARGUMENT_BOOLEAN, .description = "Add java.util.concurrent locks"},
                   {"-e", ARGUMENT_BOOLEAN, .description = "Ignored, since there is no more"}}},
    {"Thread.vthread_pollers", print_pollers,
     "Shows the pollers on which virtual threads wait for input and output.", "Low", .only = IN_25},
    {"Thread.vthread_scheduler", print_scheduler, "Shows the schedulers of virtual threads.", "Low",
     .only = IN_25},
    {"VM.command_line", print_command_line, "Shows how the program was started.", "Low",
     MANAGEMENT("monitor")},
    {"VM.flags", print_flags, "Shows the -XX flags that have been set.", "Low",
     MANAGEMENT("monitor"),
     .arguments = {{"-all", ARGUMENT_BOOLEAN, .description = "Show every flag"}}},
    {"VM.set_flag", set_flag, "Changes a flag that is writable.", "Low", MANAGEMENT("control"),
     .arguments = {{"flag name", ARGUMENT_STRING, "The flag", .is_mandatory = true},
                   {"string value", ARGUMENT_STRING, .description = "Its new value"}}},
    {"VM.system_properties", print_properties, "Shows the system properties.", "Low",
     PROPERTY("*")},
    {"VM.uptime", print_uptime, "Shows how long the program has run.", "Low",
     .arguments = {{"-date", ARGUMENT_BOOLEAN, .description = "Start with the date and time"}}},
    {"VM.version", print_version, "Shows the versions of the VM and the JDK.", "Low",
     PROPERTY("java.vm.version")},
    {"help", print_help, "Lists the commands, or explains one.", "Low",
     .arguments = {{"-all", ARGUMENT_BOOLEAN, .description = "Describe every command"},
                   {"command name", ARGUMENT_STRING, .description = "The command to explain"}}},
};

const DiagnosticCommand *command_after(const DiagnosticCommand *command)
{
    for (command = command ? command + 1 : commands; command < commands + COUNT_OF(commands);
         command++)
        if (!command->only || release_is(command->only))
            return command;
    return NULL;
}

const DiagnosticCommand *command_find(const char *name)
{
    EACH_COMMAND (command)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}
