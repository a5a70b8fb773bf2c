/* pages.h: giving back and counting the pages of private memory. Any thread may call. */
#ifndef VM_OS_PAGES_H
#define VM_OS_PAGES_H

#include <stdbool.h>
#include <stddef.h>

enum { PAGE_BYTES = 4096 };

/* Gives back the pages that lie wholly between start and end, if any. They then read as zero. */
void pages_discard(const void *start, const void *end);

/* How many bytes of a mapped range, which starts on a page, are in memory. */
size_t pages_resident_bytes(const void *start, size_t size);

/* Puts zeroed private memory in the place of whole pages of a file. False if they are as they were.
 */
bool pages_make_anonymous(char *start, size_t size);

#endif
