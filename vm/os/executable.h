/* executable.h: the file that the VM's own code comes from. Any thread may call. */
#ifndef VM_OS_EXECUTABLE_H
#define VM_OS_EXECUTABLE_H

#include <stdint.h>

#include "os/kept.h"

/* The linker's hash of the build. Empty if it has left none. */
MemorySpan executable_build_id(void);

/* Names a function of the executable, in a way that holds in every process of one build. */
typedef uint32_t Routine;

Routine routine_of(void (*function)(void));

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*): the linker defines it. */
extern const char __ehdr_start[];

static inline void (*routine_function(Routine routine))(void)
{
    return (void (*)(void))((uintptr_t)__ehdr_start + routine);
}

#endif
