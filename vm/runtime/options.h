/* options.h: an isolate's kind and spec, with java's options interpreted. host/options makes them,
 * and they never change afterwards. */
#ifndef VM_RUNTIME_OPTIONS_H
#define VM_RUNTIME_OPTIONS_H

#include "atoll.h"
#include "os/space.h"

typedef enum {
    ISOLATE_TEMPLATE,   /* Boots the class library for others to start from, and runs no program. */
    ISOLATE_REHEARSAL,  /* Runs a program of the VM's own, which the host never hears of. */
    ISOLATE_FOREGROUND, /* Stands in for the process, with its streams, signals and directory. */
    ISOLATE_HOSTED,     /* One of many in a server, with limits and a view of its own. */
} IsolateKind;

typedef struct {
    const char *name; /* A class, or a package ("" for the unnamed one), with dots. */
    bool is_package;
    bool enabled;
} AssertionRule;

typedef enum { VERIFY_NONE, VERIFY_REMOTE, VERIFY_ALL } VerifyMode;
typedef enum { COMPILE_NEVER, COMPILE_HOT, COMPILE_ALWAYS } CompileMode;

/* What the launcher does in place of calling main. */
typedef enum { TASK_RUN, TASK_DRY_RUN, TASK_LIST_MODULES, TASK_DESCRIBE_MODULE, TASK_BOOT } Task;

/* One of the commands of -XX:OnOutOfMemoryError. */
typedef struct {
    const char *command;
    /* If the command only sends a signal to the hosted isolate itself, that signal; or else 0. */
    int signal;
} Remedy;

typedef struct FlagSetting FlagSetting; /* See host/options/flags.h. */
typedef struct GcLog GcLog;             /* See host/options/log_option.h. */

typedef struct {
    IsolateKind kind;
    Space *space;   /* Holds this, and all that it points to. */
    AtollSpec spec; /* With the limits that are in force. */
    AtollLimits default_limits;
    AtollStrings arguments; /* Every option, with each separate value joined to it. */
    AtollPairs properties;  /* From options and from the spec. A later one overrides. */
    AtollStrings warnings;
    AtollStrings agents; /* What follows each -javaagent: a jar, and perhaps its options. */
    const FlagSetting *flags;
    size_t flag_count;
    const GcLog *gc_logs;
    size_t gc_log_count;
    const Remedy *remedies;
    size_t remedy_count;
    const AssertionRule *assertion_rules; /* In command-line order. */
    size_t assertion_rule_count;
    bool user_assertions;
    bool system_assertions;
    bool enable_preview;
    bool no_finalization;
    bool verbose_class;
    bool verbose_gc;
    bool no_records;

    /* Each of these is false unless its flag in host/options/flag_table.c has been changed. */
    bool ignores_container;
    bool exit_on_out_of_memory;
    bool crash_on_out_of_memory;
    bool crashes_without_signal;
    bool no_explicit_collections;
    bool keeps_classes;
    bool no_stack_traces;
    bool plain_null_messages;
    bool show_hidden_frames;
    bool keeps_descriptor_limit;
    bool reduces_signals;
    bool refuses_tools;
    bool expects_tools;
    bool refuses_late_agents;
    bool hides_warnings;
    bool print_arguments;
    bool print_given_flags;
    bool print_all_flags;
    bool reports_to_stderr;
    bool starts_management; /* A com.sun.management property sets the flag too. */

    int32_t max_trace_depth;      /* 0 for no limit. */
    int32_t soft_ms_per_free_mib; /* How long a soft reference outlives its last use. */
    Task task;
    const char *described_module;
    const char *show_settings; /* The whole option. This and boot_path may be NULL. */
    const char *boot_path;     /* -Xbootclasspath/a */
    VerifyMode verify;
    uint64_t heap_bytes;
    uint64_t direct_bytes;
    bool is_direct_by_option; /* Or else limits.native_bytes decides it. */
    uint64_t stack_bytes;
    uint64_t collect_every; /* Forces a collection after this many bytes; 0 if not. */
    bool stress_collector;  /* Moves every object at every allocation. */
    bool verify_heap;
    bool stress_hibernation; /* Hibernates every few milliseconds, idle or not. */
    bool stress_snapshots;   /* Is captured at a random moment, and ends there. */
    CompileMode compile;
    bool check_compiler;
    bool stress_deoptimization;
    bool perf_map;
    int32_t processors; /* -XX:ActiveProcessorCount; 0 if it is not given. */
} Options;

#define NO_NATIVE_AGENTS "Atoll runs only agents that are written in Java, and has no JVMTI"
#define SOURCE_PROPERTY "jdk.internal.javac.source"
#define DIRECT_MEMORY_PROPERTY "sun.nio.MaxDirectMemorySize"

/* The variables of the spec's environment that hold options, in the order in which they apply. The
 * spec's vm_options apply just before _JAVA_OPTIONS. For an isolate with a launcher, that has
 * already read JDK_JAVA_OPTIONS. */
#define OPTIONS_FIRST_VARIABLE "JAVA_TOOL_OPTIONS"
#define OPTIONS_LAUNCHER_VARIABLE "JDK_JAVA_OPTIONS"
#define OPTIONS_LAST_VARIABLE "_JAVA_OPTIONS"

/* Whether the isolate may load native libraries, whose use of stacks and signals is unknown. */
static inline bool options_allow_foreign_code(const Options *options)
{
    return options->kind == ISOLATE_FOREGROUND || options->spec.allow_jni;
}

static inline bool options_have_caller(const Options *options)
{
    return options->spec.caller.pid != 0;
}

/* Whether it was started by a command line like java's, and has the streams of that command. */
static inline bool options_have_launcher(const Options *options)
{
    return options->kind == ISOLATE_FOREGROUND || options_have_caller(options);
}

/* Whether it has no neighbours, and so has the limits and the freedom that java has. */
static inline bool options_stand_alone(const Options *options)
{
    return options->kind == ISOLATE_FOREGROUND || atoll_spec_borrows_process(&options->spec);
}

/* NULL if it is not set. */
const char *options_property(const Options *options, const char *key);
const char *options_env(const Options *options, const char *name);

#endif
