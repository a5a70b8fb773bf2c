/* resources.h: what an isolate has of the process, besides its heap, threads and classes. Each
 * member belongs to the module that declares its type, or that is named beside it. */
#ifndef VM_RUNTIME_RESOURCES_RESOURCES_H
#define VM_RUNTIME_RESOURCES_RESOURCES_H

#include "runtime/resources/budget.h"
#include "runtime/resources/kernel_buffers.h"
#include "runtime/resources/listeners.h"
#include "runtime/resources/native_memory.h"
#include "runtime/resources/pids.h"
#include "runtime/resources/shelves.h"

typedef struct Confinement Confinement;
typedef struct CpuShare CpuShare;
typedef struct Ledger Ledger;
typedef struct Mappings Mappings;
typedef struct Stdio Stdio;

typedef struct {
    BudgetAccount account;
    Ledger *ledger;
    NativeMemory native_memory;
    Shelves shelves;
    Mappings *mappings;           /* NULL until a file is mapped. */
    _Atomic uint64_t stack_bytes; /* runtime/threads/stack_meter.c */
    CpuShare *cpu_share;          /* NULL if it does not take turns with others. */

    Stdio *stdio;
    KernelBuffers kernel_buffers;
    Listeners listeners;
    uint32_t host_descriptors;      /* How many of those in its table are not its own. */
    bool has_own_descriptors;       /* Its threads have left the host's descriptor table. */
    const Confinement *confinement; /* NULL unless its spec lists the files it may use. */

    Pid pid;
    _Atomic int child_group;       /* The process group of its children; 0 if it has none. */
    _Atomic uint32_t settings_met; /* notices.c */
} Resources;

#endif
