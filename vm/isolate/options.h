/* options.h: an isolate's spec, copied and with java's options interpreted. */
#ifndef VM_ISOLATE_OPTIONS_H
#define VM_ISOLATE_OPTIONS_H

#include "atoll.h"
#include "isolate/sizing.h"
#include "os/space.h"

typedef struct {
    const char *name; /* A class, or a package ("" for the unnamed one), with dots. */
    bool is_package;
    bool enabled;
} AssertionRule;

typedef enum { VERIFY_NONE, VERIFY_REMOTE, VERIFY_ALL } VerifyMode;
typedef enum { COMPILE_NEVER, COMPILE_HOT, COMPILE_ALWAYS } CompileMode;

/* What the launcher does in place of calling main. */
typedef enum { TASK_RUN, TASK_DRY_RUN, TASK_LIST_MODULES, TASK_DESCRIBE_MODULE, TASK_BOOT } Task;

typedef struct {
    Space *space;   /* Holds everything that the members point to. */
    AtollSpec spec; /* With the limits that are in force. */
    AtollLimits default_limits;
    AtollStrings arguments; /* Every option, with each separate value joined to it. */
    AtollPairs properties;  /* From options and from the spec. A later one overrides. */
    const AssertionRule *assertion_rules; /* In command-line order. */
    size_t assertion_rule_count;
    bool user_assertions;
    bool system_assertions;
    bool enable_preview;
    bool verbose_class;
    bool verbose_gc;          /* Only for MemoryMXBean, as collections are not logged. */
    bool plain_null_messages; /* -XX:-ShowCodeDetailsInExceptionMessages */
    bool show_hidden_frames;
    bool no_records;
    bool exit_on_out_of_memory;
    bool times_contention;   /* ThreadMXBean sets this. */
    int32_t max_trace_depth; /* 0 for no limit. */
    Task task;
    const char *described_module;
    const char *show_settings; /* The whole option. This and the next may be NULL. */
    const char *boot_path;     /* -Xbootclasspath/a */
    VerifyMode verify;
    uint64_t heap_bytes;
    uint64_t direct_bytes;
    bool is_direct_by_option; /* Or else limits.native_bytes decides it. */
    uint64_t stack_bytes;
    uint64_t collect_every; /* Forces a collection after this many bytes; 0 if not. */
    bool stress_collector;  /* Moves every object at every allocation. */
    bool verify_heap;
    CompileMode compile;
    bool stress_deoptimization;
    bool perf_map;
    int32_t processors; /* -XX:ActiveProcessorCount; 0 if it is not given. */
} Options;

#define DIRECT_MEMORY_PROPERTY "sun.nio.MaxDirectMemorySize"

/* The variables of the spec's environment whose options come before and after its own. */
#define OPTIONS_FIRST_VARIABLE "JAVA_TOOL_OPTIONS"
#define OPTIONS_LAST_VARIABLE "_JAVA_OPTIONS"

/* Never touches the disk. If it fails, there is nothing to destroy. */
bool options_parse(Options *options, const AtollSpec *spec, AtollError *error);
void options_destroy(Options *options);

/* NULL if it is not set. */
const char *options_property(const Options *options, const char *key);
const char *options_env(const Options *options, const char *name);

#endif
