/* memory.h: the beans of an isolate's memory, which exist once Java code has asked for one. */
#ifndef VM_JDK_MANAGEMENT_MEMORY_H
#define VM_JDK_MANAGEMENT_MEMORY_H

#include "gc/history.h"
#include "runtime/handle.h"

#define USAGE_CLASS "java/lang/management/MemoryUsage"
#define COLLECTOR_CLASS "com/sun/management/internal/GarbageCollectorExtImpl"
#define BUILDER_CLASS "com/sun/management/internal/GcInfoBuilder"
#define INFO_CLASS "com/sun/management/GcInfo"
#define STRING "Ljava/lang/String;"

/* The elements of ROOT_MEMORY_BEANS. NOTIFIER is set once the thread for notifications has
 * started. */
typedef enum {
    YOUNG_POOL,
    OLD_POOL,
    CLASS_POOL,
    YOUNG_COLLECTOR,
    FULL_COLLECTOR,
    CLASS_MANAGER,
    NOTIFIER,
    BEAN_SLOTS,
    POOL_COUNT = YOUNG_COLLECTOR,
} Bean;

/* None of these three collects. */
Object *bean_object(const Thread *t, Bean bean);
const char *bean_name(Bean bean);
uint64_t collector_count(const Thread *t, bool is_full);

/* A MemoryUsage and a GcInfo. NULL means an exception is pending. */
Object *pool_usage(Thread *t, Bean pool, Generations used);
Object *collector_info(Thread *t, Handle builder, CollectionRecord record);

#endif
