/* notices.h: tells the operator which setting an isolate has run into, whatever the program makes
 * of the error. Each setting is named once: in the isolate's status, and on its standard error. */
#ifndef VM_RUNTIME_RESOURCES_NOTICES_H
#define VM_RUNTIME_RESOURCES_NOTICES_H

#include "runtime/types.h"

/* clang-format off */
/*    constant       the setting                what the program has met */
#define SETTINGS_TO_MEET(X)                                                                      \
    X(HEAP,          "limits.heap_bytes",       "its heap is full")                              \
    X(NATIVE,        "limits.native_bytes",     "it has no more native or direct memory")        \
    X(DIRECT,        "-XX:MaxDirectMemorySize", "it has no more direct memory")                  \
    X(METASPACE,     "limits.metaspace_bytes",  "it has no room for more classes")               \
    X(STACKS,        "limits.stack_bytes",      "its threads' stacks can grow no further")       \
    X(THREADS,       "limits.threads",          "it can start no more threads")                  \
    X(OPEN_FILES,    "limits.open_files",       "it can open no more files")                     \
    X(CPU,           "limits.cpu_percent",      "it has to wait for the processor")              \
    X(WALL,          "limits.wall_seconds",     "its time is up")                                \
    X(EXEC,          "allow.exec",              "it may not start or signal a process")          \
    X(JNI,           "allow.jni",               "it may not use native code")                    \
    X(READ,          "allow.read",              "it may not read a file")                        \
    X(WRITE,         "allow.write",             "it may not change a file")                      \
    X(SERVER_MEMORY, "max_memory_bytes",        "the server has no more memory for it")          \
    X(COMMIT,        "vm.overcommit_memory",    "the system commits no more memory")             \
    X(DATA,          "ulimit -d",               "the system gives the server no more memory")    \
    X(MAP_COUNT,     "vm.max_map_count",        "it has its share of the server's mappings")     \
    X(TASKS,         "the kernel's threads",    "it has its share of what the server may have")  \
    X(ADDRESSES,     "the address space",       "it has its share of the addresses for files")   \
    X(DESCRIPTORS,   "ulimit -n",               "the system lets it open no more files")
/* clang-format on */

#define AS_ENUM(constant, ...) MET_##constant,
typedef enum { SETTINGS_TO_MEET(AS_ENUM) MET_COUNT } SettingMet;
#undef AS_ENUM

/* detail may be NULL; it is the file that was refused, say. Any thread may call this, with any lock
 * held. It neither collects nor waits, preserves errno, and does nothing in the foreground. */
void notice_met(Isolate *isolate, SettingMet setting, const char *detail);

/* The names of the settings that the isolate has run into, separated by commas. */
void notice_list(const Isolate *isolate, char *text, size_t capacity);

#endif
