#include "host/cache/boot_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "classes/image.h"
#include "classfile/symbols.h"
#include "host/cache/rehearsal.h"
#include "host/cache/strays.h"
#include "host/options/parse.h"
#include "host/template.h"
#include "os/allowance.h"
#include "os/executable.h"
#include "runtime/class.h"
#include "runtime/library.h"

enum { PART_VARIABLES, PART_METHOD_AREA, PART_SYMBOLS, PART_HEAP };

static MemorySpan kept_variables(void)
{
    extern char kept_start[] __asm__("__start_atoll_kept");
    extern char kept_end[] __asm__("__stop_atoll_kept");
    return (MemorySpan){kept_start, (uintptr_t)kept_end - (uintptr_t)kept_start};
}

/* Under `ulimit -v`, the method area is smaller, and a borrowed page may be refused its copy. */
static bool is_process_fit(void)
{
    return space_method_area() == METHOD_AREA_PLACE && symbols_base() == SYMBOLS_PLACE &&
           image_bytes().data == IMAGE_PLACE && executable_build_id().size &&
           !allowance_limits_addresses();
}

static bool find_key(BootCache *cache, const AtollSpec *spec)
{
    AtollError unused;
    const Options *options =
        options_parse(spec, spec->foreground ? ISOLATE_FOREGROUND : ISOLATE_HOSTED, &unused);
    if (!options)
        return false;
    bool is_found = library_plain_template_key(options, &cache->key, &cache->key_size);
    options_free(options);
    return is_found;
}

/* 0 when out of memory. */
static size_t write_identity(BootCache *cache)
{
    size_t size = 0;
    FILE *out = open_memstream(&cache->identity, &size);
    if (!out)
        return 0;
    fputs("Atoll " ATOLL_VERSION " ", out);
    MemorySpan build = executable_build_id();
    for (size_t i = 0; i < build.size; i++)
        fprintf(out, "%02x", ((const uint8_t *)build.start)[i]);
    const struct stat *image = image_status();
    fprintf(out, "\n%s %ju %ju %jd %jd.%09ld %jd.%09ld\n", image_jdk_dir(),
            (uintmax_t)image->st_dev, (uintmax_t)image->st_ino, (intmax_t)image->st_size,
            (intmax_t)image->st_mtim.tv_sec, image->st_mtim.tv_nsec,
            (intmax_t)image->st_ctim.tv_sec, image->st_ctim.tv_nsec);
    library_describe_surroundings(out);
    fwrite(cache->key, 1, cache->key_size, out);
    bool is_whole = !ferror(out);
    return fclose(out) == 0 && is_whole ? size : 0;
}

void boot_cache_open(BootCache *cache, const AtollOptions *options, const AtollSpec *spec)
{
    *cache = (BootCache){0};
    if (!options->cache_dir || !is_process_fit() || !find_key(cache, spec))
        return;
    size_t size = write_identity(cache);
    cache->is_open =
        size && cache_file_open(&cache->file, options->cache_dir,
                                (MemorySpan){cache->identity, size}, !options->reads_cache_only);
    cache->is_valid = cache->is_open && cache_file_read(&cache->file, cache->parts);
    cache->is_taken = cache->is_valid && (options->reads_cache_only || options->first_spec);
}

bool boot_cache_load(const BootCache *cache)
{
    const FilePages *parts = cache->parts;
    MemorySpan variables = kept_variables();
    if (pread(parts->fd, (void *)variables.start, variables.size,
              (off_t)parts[PART_VARIABLES].offset) != (ssize_t)variables.size ||
        !space_borrow_method_area(parts[PART_METHOD_AREA]) || !symbols_borrow(parts[PART_SYMBOLS]))
        return false;
    class_table_restore();
    return template_restore(cache->key, cache->key_size, parts[PART_HEAP]);
}

/* A pointer that breaks the rule of os/kept.h thus costs time, and fails the tests, but cannot
 * crash a later process. */
static bool has_stray_pointer(const MemorySpan parts[static CACHE_FILE_PARTS])
{
    const MemorySpan words[] = {parts[PART_VARIABLES], parts[PART_METHOD_AREA], parts[PART_HEAP]};
    const MemorySpan lasting[] = {
        parts[PART_METHOD_AREA], parts[PART_SYMBOLS], {image_bytes().data, image_bytes().length}};
    return strays_are_in((Spans){words, COUNT_OF(words)}, (Spans){lasting, COUNT_OF(lasting)});
}

static void write_file(const BootCache *cache, const HeapImage *image)
{
    void *heap = mmap(NULL, image->size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, image->fd, 0);
    if (heap == MAP_FAILED)
        return;
    const MemorySpan parts[CACHE_FILE_PARTS] = {
        [PART_VARIABLES] = kept_variables(),
        [PART_METHOD_AREA] = space_method_area_extent(),
        [PART_SYMBOLS] = symbols_extent(),
        [PART_HEAP] = {heap, image->size},
    };
    if (!has_stray_pointer(parts))
        cache_file_write(&cache->file, parts);
    munmap(heap, image->size);
}

void boot_cache_save(const BootCache *cache)
{
    if (!cache->is_open || cache->is_valid || !cache_file_claim(&cache->file))
        return;
    const Template *template = template_acquire_lasting(cache->key, cache->key_size);
    if (!template)
        return;
    rehearse(template);
    if (template_save(template) && class_table_save())
        write_file(cache, &template->image);
    template_release(template);
}

void boot_cache_close(BootCache *cache)
{
    if (cache->is_valid)
        close(cache->parts->fd);
    if (cache->is_open)
        cache_file_close(&cache->file);
    free(cache->identity);
    free(cache->key);
}
