/* boot_cache.h: the method area and one template in a file, which spares later processes the boot.
 *
 * The file is written before the process has run any program, and mapped as it is: os/kept.h has
 * the rule that makes that possible. The template is the *plain* one for the process's first
 * isolate. Any other is then booted on top of the cached method area.
 *
 * The functions are for atoll_init, which calls them in this order, once the JDK is open and the
 * method area is reserved. */
#ifndef VM_HOST_CACHE_BOOT_CACHE_H
#define VM_HOST_CACHE_BOOT_CACHE_H

#include "atoll.h"
#include "os/cache_file.h"

typedef struct {
    bool is_open;
    bool is_valid; /* The folder has a file that this process could use. */
    bool is_taken; /* And it is to use it. */
    CacheFile file;
    FilePages parts[CACHE_FILE_PARTS];
    char *identity;
    char *key; /* The template's. */
    size_t key_size;
} BootCache;

/* Looks for the file. spec is the first isolate's. */
void boot_cache_open(BootCache *cache, const AtollOptions *options, const AtollSpec *spec);

/* If is_taken: fills the method area, and adds the template. Sets errno on failure, which is for
 * lack of memory and cannot be undone. */
bool boot_cache_load(const BootCache *cache);

/* Writes the file, if it is lacking and can be written. That boots the template, so the VM must be
 * ready to run isolates. Waits. */
void boot_cache_save(const BootCache *cache);

void boot_cache_close(BootCache *cache);

#endif
