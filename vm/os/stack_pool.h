/* stack_pool.h: addresses for threads' stacks, in few mappings.
 *
 * The kernel limits a process's mappings, and a guard page between two stacks keeps them from being
 * one. So stacks that need no guard are cut from slabs, each a single mapping for up to 32 stacks
 * of one size. A slab is never split, and goes with its last stack, but for one that is kept for
 * programs that run one after another. Where the kernel limits
 * addresses or charges for writable memory, a slab's spare room would count, so each stack is
 * mapped alone.
 *
 * Any thread may call. */
#ifndef VM_OS_STACK_POOL_H
#define VM_OS_STACK_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one page of page tables covers. */
enum { PAGE_TABLE_SPAN = 2 << 20 };

typedef struct StackSlab StackSlab;

typedef struct {
    size_t size; /* In whole pages, as is busy_offset. */
    /* Where the part that is always in use starts. In a slab, a PAGE_TABLE_SPAN starts there. */
    size_t busy_offset;
    bool is_guarded; /* Touching the 64 KiB below it faults. */
} StackShape;

typedef struct {
    StackShape shape;
    char *start;     /* NULL unless it has been taken. */
    StackSlab *slab; /* NULL if it is mapped alone. */
} StackRange;

/* The range reads as zero. Returns 0 or an errno value. */
int stack_pool_take(StackRange *range, StackShape shape);

/* Does nothing unless the range has been taken. */
void stack_pool_give_back(StackRange *range);

/* The stack that was last in the kept slab still has its pages. This gives them back. */
void stack_pool_tidy(void);

/* At most how many mappings all stacks take together. */
int64_t stack_pool_mappings(void);

#endif
