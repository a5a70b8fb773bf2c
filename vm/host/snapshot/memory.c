#include "host/snapshot/memory.h"

#include "base/vector.h"
#include "classes/image.h"
#include "interp/code.h"
#include "interp/flow.h"
#include "os/executable.h"
#include "os/pages.h"
#include "runtime/library_snapshots.h"
#include "runtime/resources/descriptors.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <zlib.h>

typedef enum {
    RANGE_NATIVE,
    RANGE_BLOCK, /* From ledger_malloc. */
    RANGE_MAPPING,
    RANGE_PRIVATE_MAPPING,
    RANGE_VACANCY, /* The program may still hold a buffer that it has unmapped. */
    RANGE_JDK_IMAGE,
    /* Only the state of zlib, which lies in blocks, points at these. */
    RANGE_ZLIB,
    RANGE_EXECUTABLE,
    RANGE_LEDGER,
    FIRST_INNER_RANGE = RANGE_ZLIB,
} RangeKind;

/* Code may take a little off an address, to add an array's offset later. */
enum { NATIVE_MARGIN = PAGE_BYTES };

static const AddressRange *find(const AddressRanges *ranges, uint64_t value, bool is_in_block)
{
    if (!ranges->count || value < ranges->items->start)
        return NULL;
    uint32_t low = 0;
    for (uint32_t high = ranges->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= value)
            low = middle;
        else
            high = middle;
    }
    const AddressRange *range = &ranges->items[low];
    return value - range->start <= range->size && (is_in_block || range->kind < FIRST_INNER_RANGE)
               ? range
               : NULL;
}

bool memory_is_address(const AddressRanges *ranges, uint64_t value)
{
    return find(ranges, value, false) != NULL;
}

bool memory_sight(const AddressRanges *ranges, uint64_t value, Sightings *sightings)
{
    enum { LEAST_BITS = 44, MOST_BITS = 48 };
    bool is_address = memory_is_address(ranges, value);
    sightings->has_address |= is_address;
    sightings->has_lookalike |= !is_address && value >> LEAST_BITS && !(value >> MOST_BITS);
    return is_address;
}

uint64_t memory_move(const AddressRanges *ranges, uint64_t value)
{
    const AddressRange *range = find(ranges, value, false);
    return range ? value - range->start + range->moved_to : value;
}

static uint64_t pair_at(const PlainFrame *frame, uint32_t slot)
{
    return (uint64_t)frame->slots[slot + 1] << 32 | frame->slots[slot];
}

/* An int can lie beside the upper half of an address that was there before, so the types count. */
void memory_find_in_frame(SnapshotDraft *draft, const PlainFrame *frame, AddressVisitor *visit,
                          void *context)
{
    const Method *method = frame->method;
    uint32_t slot = 0;
    while (slot + 1 < frame->slot_count && !memory_is_address(&draft->ranges, pair_at(frame, slot)))
        slot++;
    if (slot + 1 >= frame->slot_count)
        return;
    bool *is_wide = calloc(method->frame_slots, sizeof *is_wide);
    bool ok = is_wide && flow_find_wide(draft->thread, method,
                                        code_bcis(method->code)[frame->position], is_wide);
    for (; ok && slot + 1 < frame->slot_count; slot++)
        if (is_wide[slot] && memory_is_address(&draft->ranges, pair_at(frame, slot)))
            visit(context, slot, pair_at(frame, slot));
    draft_part(draft, PART_THREADS)->has_failed |= !ok;
    free(is_wide);
}

/* ---- Ranges that every process has ---- */

typedef struct {
    uintptr_t inside;
    AddressRange range;
} ObjectSearch;

static int measure_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    ObjectSearch *search = context;
    uint64_t end = 0;
    for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++)
        end = each->p_type == PT_LOAD ? MAX(end, each->p_vaddr + each->p_memsz) : end;
    search->range = (AddressRange){.start = object->dlpi_addr, .size = end};
    return search->inside - object->dlpi_addr < end;
}

static AddressRange range_of_object(const void *inside)
{
    ObjectSearch search = {.inside = (uintptr_t)inside};
    return dl_iterate_phdr(measure_object, &search) ? search.range : (AddressRange){0};
}

static AddressRange fixed_range(const Isolate *isolate, RangeKind kind)
{
    const NativeMemory *native = &isolate->resources.native_memory;
    AddressRange range =
        kind == RANGE_ZLIB         ? range_of_object(zlibVersion())
        : kind == RANGE_EXECUTABLE ? range_of_object(__ehdr_start)
        : kind == RANGE_LEDGER     ? (AddressRange){.start = (uintptr_t)isolate->resources.ledger}
        : kind == RANGE_NATIVE
            ? (AddressRange){.start = (uintptr_t)native->start - NATIVE_MARGIN,
                             .size = NATIVE_MARGIN + native->extent}
            : (AddressRange){.start = (uintptr_t)image_bytes().data, .size = image_bytes().length};
    range.kind = kind;
    return range;
}

/* ---- Saving. After the ranges come the bytes of each block, and then native memory: each
 * allocation, and its pieces that are not all zero. ---- */

static void add(SnapshotDraft *draft, AddressRange range)
{
    AddressRanges *ranges = &draft->ranges;
    if (VECTOR_RESERVE(ranges->items, ranges->capacity, ranges->count + 1))
        ranges->items[ranges->count++] = range;
    else
        draft_part(draft, PART_MEMORY)->has_failed = true;
}

static void add_block(void *draft, void *address, size_t size)
{
    add(draft, (AddressRange){(uintptr_t)address, size, .kind = RANGE_BLOCK});
}

/* A line of proc_pid_maps(5). The kernel may have joined neighbouring mappings of one file. */
static bool add_mapping(SnapshotDraft *draft, const Mapping *mapping, const char *line)
{
    char *at = NULL;
    uint64_t start = strtoull(line, &at, 16);
    uint64_t end = strtoull(at + 1, &at, 16);
    uint64_t address = (uintptr_t)mapping->start;
    if (address < start || address >= end)
        return false;
    uint64_t offset = strtoull(strchr(at + 1, ' '), &at, 16);
    uint64_t inode = strtoull(strchr(at + 1, ' '), &at, 10);
    /* The device that this file shows can differ from that of stat. */
    OpenedFile opening = {0, inode, at + strspn(at, " "), mapping->is_writable, true};
    add(draft, (AddressRange){address, mapping->size, 0, offset + (address - start),
                              draft_add_opening(draft, opening),
                              mapping->is_private ? RANGE_PRIVATE_MAPPING : RANGE_MAPPING,
                              mapping->is_writable});
    return true;
}

static bool add_mappings(SnapshotDraft *draft)
{
    const Isolate *isolate = draft->thread->isolate;
    FILE *maps = mappings_get(isolate, 0) ? fopen("/proc/self/maps", "re") : NULL;
    char line[PATH_MAX + 128] = "0-0 ";
    bool ok = true;
    const Mapping *mapping = NULL;
    for (uint32_t i = 0; ok && (mapping = mappings_get(isolate, i)); i++) {
        if (mapping->is_vacant)
            add(draft,
                (AddressRange){(uintptr_t)mapping->start, mapping->size, .kind = RANGE_VACANCY});
        if (mapping->is_private && mapping->is_writable)
            ok = obstruct_for_now(draft->obstacle, "it has mapped a file to change it in private");
        while (ok && !mapping->is_vacant && !add_mapping(draft, mapping, line)) {
            ok = (maps && fgets(line, sizeof line, maps)) ||
                 obstruct_for_now(draft->obstacle, "its mapped files cannot be listed");
            line[strcspn(line, "\n")] = '\0';
        }
    }
    if (maps)
        fclose(maps);
    return ok;
}

static int by_start(const void *a, const void *b)
{
    uint64_t left = ((const AddressRange *)a)->start;
    uint64_t right = ((const AddressRange *)b)->start;
    return (left > right) - (left < right);
}

typedef struct {
    const SnapshotDraft *draft;
    bool is_in_doubt;
} AllocationSaving;

static void save_allocation(void *context, size_t offset, size_t size)
{
    AllocationSaving *saving = context;
    const SnapshotDraft *draft = saving->draft;
    Sightings sightings = {0};
    OutBytes *out = draft_part(draft, PART_MEMORY);
    const char *start = draft->thread->isolate->resources.native_memory.start + offset;
    out_bytes_number(out, offset);
    out_bytes_number(out, size);
    for (size_t done = 0; done < size; done += PAGE_BYTES) {
        size_t piece = MIN(size - done, (size_t)PAGE_BYTES);
        bool is_zero = !start[done] && memcmp(start + done, start + done + 1, piece - 1) == 0;
        out_bytes_number(out, !is_zero);
        out_bytes_add(out, start + done, is_zero ? 0 : piece);
        for (size_t i = 0; !is_zero && i < piece / sizeof(uint64_t); i++)
            memory_sight(&draft->ranges, ((const uint64_t *)(start + done))[i], &sightings);
    }
    saving->is_in_doubt |= memory_is_in_doubt(sightings);
}

bool memory_survey(SnapshotDraft *draft)
{
    Isolate *isolate = draft->thread->isolate;
    AddressRanges *ranges = &draft->ranges;
    if (!ledger_visit_memory(isolate->resources.ledger, add_block, draft))
        return obstruct_for_now(draft->obstacle,
                                "it holds something of the system that cannot be rebuilt");
    if (!add_mappings(draft))
        return false;
    add(draft, fixed_range(isolate, RANGE_NATIVE));
    for (RangeKind kind = RANGE_JDK_IMAGE; kind <= RANGE_LEDGER; kind++)
        add(draft, fixed_range(isolate, kind));
    if (!ranges->items)
        return obstruct(draft->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start);
    OutBytes *out = draft_part(draft, PART_MEMORY);
    out_bytes_number(out, ranges->count);
    out_bytes_add(out, ranges->items, ranges->count * sizeof *ranges->items);
    for (const AddressRange *range = ranges->items; range < ranges->items + ranges->count; range++)
        if (range->kind == RANGE_BLOCK)
            out_bytes_add(out, (const void *)range->start, range->size);
    AllocationSaving saving = {draft, false};
    native_memory_visit(&isolate->resources.native_memory, save_allocation, &saving);
    return !saving.is_in_doubt || obstruct(draft->obstacle, DOUBTFUL_NUMBER);
}

/* ---- Restoring ---- */

typedef struct {
    FileState file;
    bool is_writable;
    int fd;
} OpenSearch;

static bool is_open_for_mapping(void *context, int fd)
{
    OpenSearch *search = context;
    struct stat status;
    int access = fcntl(fd, F_GETFL) & (O_ACCMODE | O_PATH);
    if (fstat(fd, &status) == 0 && status.st_ino == search->file.inode &&
        status.st_dev == search->file.device &&
        (access == O_RDWR || (access == O_RDONLY && !search->is_writable)))
        search->fd = fd;
    return search->fd >= 0;
}

/* It prefers the program's descriptor, since to close another would drop the locks on the file. */
static void *map_again(Thread *t, const AddressRange *range, const char *path)
{
    bool is_private = range->kind == RANGE_PRIVATE_MAPPING;
    OpenSearch own = {places_state(t->isolate, path, !range->is_writable), range->is_writable, -1};
    descriptors_find(is_open_for_mapping, &own);
    int fd = own.fd >= 0 ? own.fd
                         : library_open_file(t, path, range->is_writable ? O_RDWR : O_RDONLY, 0);
    void *address = mmap(NULL, range->size, PROT_READ | (range->is_writable ? PROT_WRITE : 0),
                         is_private ? MAP_PRIVATE : MAP_SHARED, fd, (off_t)range->offset);
    if (fd != own.fd)
        close(fd);
    void *moved = address == MAP_FAILED
                      ? NULL
                      : mappings_add_at(
                            t, (void *)range->moved_to,
                            (Mapping){address, range->size, false, range->is_writable, is_private});
    if (address != MAP_FAILED && !moved)
        munmap(address, range->size);
    return moved;
}

static bool is_for_files(const AddressRange *range)
{
    return range->kind >= RANGE_MAPPING && range->kind <= RANGE_VACANCY;
}

/* Neighbours stay so, since the end of one is also the start of the next. */
static bool place_mappings(Thread *t, const AddressRanges *ranges)
{
    const AddressRange *end = ranges->items + ranges->count;
    for (AddressRange *first = ranges->items, *next = first; first < end; first = next) {
        uint64_t size = 0;
        while (next < end && is_for_files(next) && next->start == first->start + size)
            size += next++->size;
        if (!size) {
            next++;
            continue;
        }
        uintptr_t place = (uintptr_t)mappings_add_vacancy(t, size);
        if (!place)
            return false;
        for (AddressRange *each = first; each < next; each++)
            each->moved_to = place + (each->start - first->start);
    }
    return true;
}

static bool make_range(Thread *t, AddressRange *range, const FileList *files)
{
    if (range->kind == RANGE_BLOCK)
        range->moved_to = (uintptr_t)ledger_malloc(t->isolate->resources.ledger, range->size);
    else if (range->kind == RANGE_MAPPING || range->kind == RANGE_PRIVATE_MAPPING)
        range->moved_to = (uintptr_t)map_again(t, range, files->openings[range->opening].path);
    else if (range->kind != RANGE_VACANCY)
        range->moved_to = fixed_range(t->isolate, range->kind).start;
    return range->moved_to != 0;
}

static void fill(const AddressRanges *ranges, InBytes *in, char *to, size_t size, bool is_block)
{
    in_bytes_copy(in, to, size);
    for (uint64_t *word = (uint64_t *)to; word < (uint64_t *)to + size / sizeof *word; word++) {
        const AddressRange *range = find(ranges, *word, is_block);
        if (range)
            *word += range->moved_to - range->start;
    }
}

static bool restore_allocation(Isolate *isolate, const AddressRanges *ranges, InBytes *in)
{
    size_t offset = in_bytes_number(in);
    size_t size = in_bytes_number(in);
    if (!native_memory_retake(isolate, offset, size))
        return false;
    for (size_t done = 0; done < size; done += PAGE_BYTES)
        if (in_bytes_number(in))
            fill(ranges, in, isolate->resources.native_memory.start + offset + done,
                 MIN(size - done, (size_t)PAGE_BYTES), false);
    return true;
}

bool memory_restore(Thread *t, InBytes part, const FileList *files, AddressRanges *ranges,
                    Obstacle *obstacle)
{
    uint32_t count = (uint32_t)in_bytes_number(&part);
    *ranges = (AddressRanges){calloc(count + 1UL, sizeof(AddressRange)), count, count};
    if (!ranges->items)
        return obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
    in_bytes_copy(&part, ranges->items, count * sizeof(AddressRange));
    bool ok = place_mappings(t, ranges);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = make_range(t, &ranges->items[i], files);
    for (const AddressRange *range = ranges->items; ok && range < ranges->items + count; range++)
        if (range->kind == RANGE_BLOCK)
            fill(ranges, &part, (char *)range->moved_to, range->size, true);
    while (ok && in_bytes_remain(&part))
        ok = restore_allocation(t->isolate, ranges, &part);
    return ok || obstruct(obstacle, "its native memory or mapped files cannot be had again");
}
