/* relief.h: frees memory when the process is near its budget. A thread of its own drops what is
 * cached for later runs, and then collects isolates, the largest first. Threads ask for it through
 * runtime/resources/shortage.h. */
#ifndef VM_HOST_RELIEF_H
#define VM_HOST_RELIEF_H

/* Takes AtollOptions.trim_malloc. */
void relief_init(void (*trim_malloc)(void));

/* Calls trim_malloc, if the host gave one. An allocator that is left idle may never return freed
 * memory to the system. */
void relief_trim(void);

#endif
