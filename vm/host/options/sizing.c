#include "host/options/sizing.h"

#include <sys/param.h>

#include "gc/reservation.h"
#include "os/allowance.h"

#define MIB (UINT64_C(1) << 20)

#define DEFAULT_HEAP_BYTES (256 * MIB)
#define DEFAULT_METASPACE_BYTES (512 * MIB)
#define DEFAULT_STACK_BYTES (256 * MIB)
#define NATIVE_BESIDE_BUFFERS (64 * MIB) /* Default room for Unsafe, zlib and VM copies. */
#define LEAST_BESIDE_BUFFERS MIB
#define LARGEST_LIMIT (UINT64_C(1) << 46)
#define MIN_THREAD_STACK_BYTES (UINT64_C(144) << 10)
#define DEFAULT_THREAD_STACK_BYTES MIB

/* As in HotSpot: the least default heap on any machine that is not small, and the multiple to which
 * a default heap is rounded up. */
#define USUAL_HEAP_BYTES UINT64_C(130862280)
#define HEAP_STEP_BYTES (2 * MIB)

enum {
    DEFAULT_THREADS = 4096,
    DEFAULT_OPEN_FILES = 65536,
    DEFAULT_MAX_RAM_PERCENT = 25,
    DEFAULT_MIN_RAM_PERCENT = 50,
};

static uint64_t either(uint64_t given, uint64_t otherwise)
{
    return given ? given : otherwise;
}

static uint64_t share_of(uint64_t bytes, double percent, double otherwise)
{
    return (uint64_t)((double)bytes * (percent > 0 ? percent : otherwise) / 100);
}

/* The heap that java takes when it has no -Xmx. */
static uint64_t heap_for_machine(const SizeOptions *options)
{
    uint64_t ram = either(options->ram_bytes, allowance_memory_bytes());
    ram = MIN(ram, LARGEST_LIMIT);
    uint64_t of_small = share_of(ram, options->min_ram_percent, DEFAULT_MIN_RAM_PERCENT);
    uint64_t of_large = share_of(ram, options->max_ram_percent, DEFAULT_MAX_RAM_PERCENT);
    uint64_t heap = of_small < USUAL_HEAP_BYTES ? of_small : MAX(of_large, USUAL_HEAP_BYTES);
    return align_up(heap, HEAP_STEP_BYTES);
}

/* Zero if the default holds. */
static uint64_t heap_by_options(const SizeOptions *options, bool stands_alone)
{
    if (options->heap_bytes)
        return options->heap_bytes;
    if (stands_alone || options->ram_bytes || options->max_ram_percent > 0)
        return MAX(heap_for_machine(options), options->initial_heap_bytes);
    return options->initial_heap_bytes > DEFAULT_HEAP_BYTES ? options->initial_heap_bytes : 0;
}

/* The limit on direct buffers. Without -XX:MaxDirectMemorySize it is the heap's size, or more if
 * limits.native_bytes leaves room for more. It always stays below limits.native_bytes. */
static uint64_t direct_bytes(const AtollLimits *limits, const SizeOptions *options)
{
    uint64_t native = limits->native_bytes;
    uint64_t wanted = options->has_direct_bytes
                          ? options->direct_bytes
                          : MAX(limits->heap_bytes, native - MIN(native, NATIVE_BESIDE_BUFFERS));
    return MIN(wanted, native ? native - MIN(native / 8, LEAST_BESIDE_BUFFERS) : INT64_MAX);
}

/* Sets a limit that the spec leaves out. The value is also recorded as a default, unless it was
 * derived from java's options. */
#define FILL(sizes, member, value, is_by_options)                                    \
    do {                                                                             \
        if (!(sizes)->limits.member) {                                               \
            (sizes)->limits.member = (value);                                        \
            (sizes)->defaults.member = (is_by_options) ? 0 : (sizes)->limits.member; \
        }                                                                            \
    } while (0)

static void fill_hosted(Sizes *sizes, const SizeOptions *options, bool is_heap_by_options)
{
    uint64_t heap = sizes->limits.heap_bytes;
    uint64_t direct = options->has_direct_bytes ? MIN(options->direct_bytes, LARGEST_LIMIT) : heap;
    FILL(sizes, native_bytes, direct + NATIVE_BESIDE_BUFFERS,
         options->has_direct_bytes || is_heap_by_options);
    FILL(sizes, metaspace_bytes, DEFAULT_METASPACE_BYTES, false);
    FILL(sizes, threads, DEFAULT_THREADS, false);
    FILL(sizes, open_files, DEFAULT_OPEN_FILES, false);
    /* One thread can always fill the stack that -Xss promises; see runtime/threads/stack_memory.c.
     */
    FILL(sizes, stack_bytes, MAX(heap, DEFAULT_STACK_BYTES) + 2 * options->thread_stack_bytes,
         options->thread_stack_bytes || is_heap_by_options);
}

Sizes sizing_settle(bool stands_alone, AtollLimits given, const SizeOptions *options)
{
    Sizes sizes = {.limits = given};
    uint64_t heap = given.heap_bytes ? 0 : heap_by_options(options, stands_alone);
    FILL(&sizes, heap_bytes, either(heap, DEFAULT_HEAP_BYTES), heap);
    sizes.limits.heap_bytes = MIN(MAX(sizes.limits.heap_bytes, HEAP_MIN_BYTES), HEAP_MAX_BYTES);
    FILL(&sizes, metaspace_bytes, MIN(options->metaspace_bytes, LARGEST_LIMIT), true);
    if (!stands_alone) /* A template is built within a hosted isolate's limits. */
        fill_hosted(&sizes, options, heap);
    sizes.direct_bytes = direct_bytes(&sizes.limits, options);
    sizes.thread_stack_bytes = MAX(either(options->thread_stack_bytes, DEFAULT_THREAD_STACK_BYTES),
                                   MIN_THREAD_STACK_BYTES);
    return sizes;
}
