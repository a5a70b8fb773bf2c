/* To move a window out, its pages are written and synced while the program runs. Then the writers
 * are stopped, the pages that have changed meanwhile are copied into a new mapping of the file, and
 * that mapping takes the window's place in one step, so readers need not stop. */
#include "os/paged.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "os/clock.h"
#include "os/futex.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/rescue.h"

enum {
    /* Bounds the dirty page cache, and the time for which writers stop. A window may take one of
     * the process's mappings. */
    WINDOW_BYTES = 32 << 20,
    /* The kernel cuts a larger request down to the device's read-ahead size. */
    READ_AHEAD_STEP = 128 << 10,
    ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
};

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Paged) ranges;
    _Atomic uint32_t protections;  /* A futex, which is odd while a window is protected. */
    _Atomic int64_t writing_since; /* 0 unless a window is being written. */
} moved = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_copying;

typedef struct {
    Paged *paged;
    size_t offset;
    size_t size;
    char *replacement;
    const char *on_disk;                    /* NULL when moving in. */
    bool is_own[WINDOW_BYTES / PAGE_BYTES]; /* The page may differ from the file's. */
} Window;

static char *window_start(const Window *window)
{
    return window->paged->start + window->offset;
}

/* For pages of a private mapping of a file; see proc_pid_pagemap(5). A process that has gained
 * capabilities from its binary may not read that, and is_own then stays as it is. */
static void read_ownership(const char *start, size_t pages, bool *is_own)
{
    enum { IS_FILE = 61, IS_SWAPPED = 62, BATCH = 512 };
    int map = pages ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    if (map < 0)
        return;
    for (size_t first = 0; first < pages; first += BATCH) {
        uint64_t entries[BATCH];
        off_t place = (off_t)(((uintptr_t)start / PAGE_BYTES + first) * sizeof *entries);
        ssize_t got = pread(map, entries, MIN(BATCH, pages - first) * sizeof *entries, place);
        for (ssize_t i = 0; i < got / (ssize_t)sizeof *entries; i++)
            is_own[first + i] = entries[i] >> IS_SWAPPED && !(entries[i] >> IS_FILE & 1);
    }
    close(map);
}

static void find_own_pages(Window *window)
{
    size_t in_file = MAX(window->paged->size, window->offset) - window->offset;
    memset(window->is_own, true, window->size / PAGE_BYTES);
    read_ownership(window_start(window), MIN(window->size, in_file) / PAGE_BYTES, window->is_own);
}

size_t paged_copied_bytes(const void *start, size_t size)
{
    size_t copied = 0;
    for (size_t offset = 0; offset < size; offset += WINDOW_BYTES) {
        bool is_own[WINDOW_BYTES / PAGE_BYTES] = {false};
        size_t pages = howmany(MIN(size - offset, WINDOW_BYTES), PAGE_BYTES);
        read_ownership((const char *)start + offset, pages, is_own);
        for (size_t i = 0; i < pages; i++)
            copied += is_own[i] * (size_t)PAGE_BYTES;
    }
    return copied;
}

static int write_own_pages(Window *window)
{
    const PageFile *file = &window->paged->file;
    find_own_pages(window);
    bool has_written = false;
    for (size_t first = 0, end = 0; first < window->size / PAGE_BYTES; first = end + 1) {
        for (end = first; end < window->size / PAGE_BYTES && window->is_own[end];)
            end++;
        int error =
            page_file_write(file, window_start(window) + first * PAGE_BYTES,
                            (end - first) * PAGE_BYTES, window->offset + first * PAGE_BYTES);
        if (error)
            return error;
        has_written |= end > first;
    }
    return has_written && fdatasync(file->fd) != 0 ? errno : 0;
}

static bool is_zero(const char *page)
{
    return !*page && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
}

static void copy_changes(void *context)
{
    Window *window = context;
    if (window->on_disk)
        find_own_pages(window);
    for (size_t at = 0; at < window->size; at += PAGE_BYTES) {
        const char *page = window_start(window) + at;
        if (window->on_disk ? window->is_own[at / PAGE_BYTES] &&
                                  memcmp(page, window->on_disk + at, PAGE_BYTES) != 0
                            : !is_zero(page))
            memcpy(window->replacement + at, page, PAGE_BYTES);
    }
}

/* Maps the pages that copy_changes will read from the file, so that the writers wait for none. They
 * still run, but the values are not used. */
__attribute__((no_sanitize("thread"))) static void touch_pages(void *context)
{
    const Window *window = context;
    const char *start = window->on_disk ? window->on_disk : window_start(window);
    for (size_t at = 0; at < window->size; at += PAGE_BYTES)
        if (!window->on_disk || window->is_own[at / PAGE_BYTES])
            (void)*(volatile const char *)(start + at);
}

static int attempt(RescuedWork *work, Window *window)
{
    is_copying = true;
    bool is_done = rescue_attempt(work, window);
    is_copying = false;
    return is_done ? 0 : EIO;
}

/* The writers are stopped. One of them may have cut the range since the move began. */
static int replace(Window *window)
{
    Paged *paged = window->paged;
    size_t end = window->offset + window->size;
    if (window->on_disk ? paged->size < window->offset : paged->size != end)
        return ECANCELED;
    int error = attempt(copy_changes, window);
    if (error)
        return error;
    if (mremap(window->replacement, window->size, window->size, MREMAP_MAYMOVE | MREMAP_FIXED,
               window_start(window)) == MAP_FAILED)
        return errno;
    window->replacement = NULL;
    paged->size = window->on_disk ? MAX(paged->size, end) : window->offset;
    return 0;
}

static int replace_protected(Window *window)
{
    window->paged->is_ever_protected = true;
    moved.protections++;
    int error = mprotect(window_start(window), window->size, PROT_READ) ? errno : replace(window);
    if (error)
        mprotect(window_start(window), window->size, PROT_READ | PROT_WRITE);
    futex_advance(&moved.protections);
    return error;
}

static int replace_stopped(Window *window, const Writers *writers)
{
    if (!writers)
        return replace_protected(window);
    if (!writers->stop(writers->context))
        return ECANCELED;
    int error = replace(window);
    writers->resume(writers->context);
    return error;
}

static char *map_window(const Window *window, int protection, int flags, int advice)
{
    bool is_anonymous = flags & MAP_ANONYMOUS;
    char *start =
        mmap(NULL, window->size, protection, flags, is_anonymous ? -1 : window->paged->file.fd,
             is_anonymous ? 0 : (off_t)window->offset);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, window->size, advice);
    return start;
}

static void unmap_window(const Window *window)
{
    if (window->on_disk)
        munmap((void *)window->on_disk, window->size);
    if (window->replacement)
        munmap(window->replacement, window->size);
}

static int move_window_out(Window *window, const Writers *writers)
{
    moved.writing_since = clock_now();
    int error = write_own_pages(window);
    moved.writing_since = 0;
    if (error)
        return error;
    window->on_disk = map_window(window, PROT_READ, MAP_SHARED, MADV_RANDOM);
    window->replacement =
        map_window(window, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, MADV_RANDOM);
    error = window->on_disk && window->replacement ? attempt(touch_pages, window) : ENOMEM;
    if (!error)
        error = replace_stopped(window, writers);
    unmap_window(window);
    return error;
}

static void extend_reach(Paged *paged, size_t size)
{
    lock_acquire(&moved.lock);
    if (!paged->reach && size)
        LIST_INSERT_HEAD(&moved.ranges, paged, link);
    paged->reach = MAX(paged->reach, size);
    lock_release(&moved.lock);
}

int paged_move_out(Paged *paged, size_t size, const Writers *writers)
{
    if (paged->is_lost)
        return EIO;
    size = MAX(roundup(size, PAGE_BYTES), paged->size);
    int error = page_file_resize(&paged->file, size);
    if (!error)
        extend_reach(paged, size);
    for (size_t offset = 0; !error && offset < size; offset += WINDOW_BYTES) {
        Window window = {
            .paged = paged, .offset = offset, .size = MIN(size - offset, WINDOW_BYTES)};
        error = move_window_out(&window, writers);
        page_file_drop_cache(&paged->file);
    }
    page_file_resize(&paged->file, paged->size);
    return error;
}

static int move_window_in(Window *window, const Writers *writers)
{
    paged_read_ahead(window->paged, window->offset, window->size);
    int error = attempt(touch_pages, window);
    if (error)
        return error;
    window->replacement = map_window(window, PROT_READ | PROT_WRITE, ANONYMOUS, MADV_NOHUGEPAGE);
    if (!window->replacement)
        return ENOMEM;
    /* So that the writers need not wait for these faults. */
    if (writers)
        madvise(window->replacement, window->size, MADV_POPULATE_WRITE);
    error = replace_stopped(window, writers);
    unmap_window(window);
    return error;
}

int paged_move_in(Paged *paged, const Writers *writers)
{
    int error = paged->is_lost ? EIO : 0;
    for (size_t end = 0; !error && (end = paged->size);) {
        size_t offset = (end - 1) / WINDOW_BYTES * WINDOW_BYTES;
        Window window = {.paged = paged, .offset = offset, .size = end - offset};
        error = move_window_in(&window, writers);
    }
    page_file_resize(&paged->file, paged->size);
    return error;
}

void paged_abandon(Paged *paged)
{
    paged->is_abandoned = true;
    if (paged->size &&
        mmap(paged->start, paged->size, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        return;
    paged->size = 0;
    page_file_resize(&paged->file, 0);
}

void paged_close(Paged *paged)
{
    page_file_resize(&paged->file, 0);
    paged->size = 0;
    if (!paged->reach)
        return;
    lock_acquire(&moved.lock);
    LIST_REMOVE(paged, link);
    paged->reach = 0;
    lock_release(&moved.lock);
}

int64_t paged_writing_for_ns(void)
{
    int64_t since = moved.writing_since;
    return since ? clock_now() - since : 0;
}

void paged_drop_cache(const Paged *paged)
{
    page_file_drop_cache(&paged->file);
}

void paged_read_ahead(const Paged *paged, size_t offset, size_t size)
{
    size_t end = MIN(offset + size, paged->size);
    for (; offset < end; offset += READ_AHEAD_STEP)
        madvise(paged->start + offset, MIN(end - offset, READ_AHEAD_STEP), MADV_WILLNEED);
}

void paged_read_around(const Paged *paged)
{
    if (paged->size)
        madvise(paged->start, paged->size, MADV_NORMAL);
}

void paged_cut(Paged *paged, size_t offset)
{
    size_t kept = roundup(offset, PAGE_BYTES);
    if (kept < paged->size && pages_make_anonymous(paged->start + kept, paged->size - kept))
        paged->size = kept;
    if (offset < paged->size)
        memset(paged->start + offset, 0, paged->size - offset);
}

/* The faulting thread does not hold the lock, under which nothing touches a range. */
PagedFault paged_judge_fault(const void *address, bool is_bus_error)
{
    PagedFault verdict = is_copying ? PAGED_LOST : PAGED_NOT_OURS;
    lock_acquire(&moved.lock);
    for (Paged *each = LIST_FIRST(&moved.ranges); each; each = LIST_NEXT(each, link)) {
        if ((uintptr_t)address - (uintptr_t)each->start >= each->reach)
            continue;
        if (is_bus_error || each->is_abandoned) {
            each->is_lost = true;
            verdict = PAGED_LOST;
        } else if (each->is_ever_protected) {
            verdict = PAGED_RETRY;
        }
    }
    lock_release(&moved.lock);
    int saved = errno;
    uint32_t seen = moved.protections;
    if (verdict == PAGED_RETRY && seen % 2)
        futex_wait(&moved.protections, seen, INT64_MAX);
    errno = saved;
    return verdict;
}
