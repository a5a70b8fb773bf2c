/* cache_file.h: files that only save time, in a folder that many processes use at once.
 *
 * A file is found by its *identity*, a text that says all that its contents depend on. It is used
 * only if it is whole, has that very identity, and nobody but this user can have written it or its
 * folder. Its contents are some parts, each of whole pages, so that they can be mapped. A file is
 * never changed once it has its name. Nothing here reports why it fails. */
#ifndef VM_OS_CACHE_FILE_H
#define VM_OS_CACHE_FILE_H

#include <stdbool.h>

#include "os/kept.h"

enum {
    CACHE_FILE_PARTS = 4,
    CACHE_FOLDER_FILES = 8, /* Writing one more removes the one that was used longest ago. */
};

typedef struct {
    int folder;
    bool may_write;
    MemorySpan identity;
    char name[sizeof "0123456789abcdef.boot"];
} CacheFile;

/* With may_write, makes the folder and the one above it if they are missing. The identity must last
 * until cache_file_close, which is to be called only after success. */
bool cache_file_open(CacheFile *file, const char *folder, MemorySpan identity, bool may_write);
void cache_file_close(const CacheFile *file);

/* False unless the file is there and can be used. All parts have one descriptor, which the caller
 * must close. */
bool cache_file_read(const CacheFile *file, FilePages parts[static CACHE_FILE_PARTS]);

/* Makes the caller the folder's only writer until it closes the file. False if there is another, or
 * if writing is not likely to succeed. Never waits. */
bool cache_file_claim(const CacheFile *file);

void cache_file_write(const CacheFile *file, const MemorySpan parts[static CACHE_FILE_PARTS]);

#endif
