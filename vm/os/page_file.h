/* page_file.h: the files that memory is moved to, and the limits on them.
 *
 * A file has no name and only its owner may read it, so it goes when it is closed or the process
 * ends. Its descriptor is in the host's table, which every caller must share. A function that
 * returns an int gives 0 or an errno value, or one of the two below. */
#ifndef VM_OS_PAGE_FILE_H
#define VM_OS_PAGE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE_FILE_PAST_LIMIT = -1, PAGE_FILE_PAST_RESERVE = -2 };

typedef struct {
    int fd;
    size_t size; /* It is open unless this is 0. */
} PageFile;

/* Chooses the folder, once. Until then page_files_are_enabled is false. */
int page_files_init(const char *folder);
bool page_files_are_enabled(void);

/* The most that all files may hold together, whether there may be any, and what they do hold. Any
 * thread may call these. */
void page_files_set_limit(uint64_t bytes);
bool page_files_are_allowed(void);
uint64_t page_files_bytes(void);

/* Opens the file if its size was 0, and closes it if that is its new size, which cannot fail. Only
 * one thread may open files. */
int page_file_resize(PageFile *file, size_t size);

int page_file_write(const PageFile *file, const char *data, size_t size, size_t offset);

/* Drops those of the file's pages from the page cache that are on disk and not mapped. */
void page_file_drop_cache(const PageFile *file);

const char *page_file_describe(int error);

#endif
