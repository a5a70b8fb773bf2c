/* Loads and unloads a program again and again, and fails the first allocation, mapping or thread
 * start, then the second, and so on, until a run meets no failure. Each run must either work or say
 * what was lacking, and must leave nothing behind.
 *
 * Usage: exhaustion once|onwards, for whether later requests of the same run fail too. */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

#define GRACE_NS INT64_C(20000000000)

enum { SETTLING_MS = 2000, TRIES = 3 };

static _Atomic long requests;
static _Atomic long doomed; /* The request that is to fail, from 1; or 0. */
static bool fails_onwards;
static _Atomic long live_blocks;
static _Atomic long mapped_pages;

static bool must_fail(void)
{
    long number = ++requests;
    long first = doomed;
    bool fails = first && (fails_onwards ? number >= first : number == first);
    if (fails)
        errno = ENOMEM;
    return fails;
}

/* ---- Stand-ins. The linker's --wrap and glibc give these names. ---- */

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
__typeof__(mmap) __real_mmap, __wrap_mmap;
__typeof__(mremap) __real_mremap, __wrap_mremap;
__typeof__(munmap) __real_munmap, __wrap_munmap;
__typeof__(mprotect) __real_mprotect, __wrap_mprotect;
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

void *malloc(size_t size)
{
    return must_fail() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    return !block ? malloc(size) : must_fail() ? NULL : __libc_realloc(block, size);
}

void free(void *block)
{
    live_blocks -= block != NULL;
    __libc_free(block);
}

static long pages(size_t size)
{
    return (long)((size + getpagesize() - 1) / getpagesize());
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *mapping =
        must_fail() ? MAP_FAILED : __real_mmap(address, size, protection, flags, fd, offset);
    if (mapping != MAP_FAILED && !(flags & MAP_FIXED))
        mapped_pages += pages(size);
    return mapping;
}

void *__wrap_mremap(void *address, size_t old_size, size_t new_size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *place = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    void *mapping =
        must_fail() ? MAP_FAILED : __real_mremap(address, old_size, new_size, flags, place);
    if (mapping != MAP_FAILED)
        mapped_pages +=
            (place ? 0 : pages(new_size)) - (flags & MREMAP_DONTUNMAP ? 0 : pages(old_size));
    return mapping;
}

int __wrap_munmap(void *address, size_t size)
{
    mapped_pages -= pages(size);
    return __real_munmap(address, size);
}

int __wrap_mprotect(void *address, size_t size, int protection)
{
    return must_fail() ? -1 : __real_mprotect(address, size, protection);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument)
{
    return must_fail() ? EAGAIN : __real_pthread_create(thread, attributes, body, argument);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

/* ---- The test ---- */

typedef struct {
    long blocks;
    long pages;
    long threads;
    long descriptors;
} Holdings;

static long count_entries(const char *path)
{
    long count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static Holdings holdings(void)
{
    return (Holdings){live_blocks, mapped_pages, count_entries("/proc/self/task"),
                      count_entries("/proc/self/fd")};
}

static bool returns_to(Holdings before, int patience_ms)
{
    for (int waited = 0; waited < patience_ms; waited += 2) {
        Holdings now = holdings();
        if (now.blocks <= before.blocks && now.pages <= before.pages &&
            now.threads <= before.threads && now.descriptors <= before.descriptors)
            return true;
        usleep(2000);
    }
    return false;
}

static bool names_cause(const char *text)
{
    return strcasestr(text, "memory") || strstr(text, "cannot start a thread");
}

/* Returns whether the run got as far as the failure. */
static bool run(long number)
{
    AtollError error = {""};
    AtollSpec spec = host_spec("Tidy", NULL);
    /* Profiles and compiled code rightly outlast a run, and would pass for leaks. */
    spec.vm_options = (AtollStrings){(const char *const[]){"-Xint"}, 1};
    requests = 0;
    doomed = number;
    Tenant tenant = {.isolate = atoll_isolate_start(&spec, NULL, &error)};
    if (tenant.isolate) {
        while (host_poll(&tenant) && !strstr(tenant.output, "ready\n"))
            usleep(500);
        host_unload(&tenant, GRACE_NS);
    }
    doomed = 0;
    if (strcmp(tenant.output, "ready\ntidied\n") != 0 && !names_cause(error.message) &&
        !names_cause(tenant.status.reason) && !names_cause(tenant.output)) {
        printf("failure %ld gave no clear error: state %d, code %d, reason \"%s%s\", output:\n%s\n",
               number, tenant.status.state, tenant.status.exit_code, error.message,
               tenant.status.reason, tenant.output);
        exit(EXIT_FAILURE);
    }
    return requests >= number;
}

int main(int argc, char **argv)
{
    setbuf(stdout, NULL);
    fails_onwards = argc > 1 && strcmp(argv[1], "onwards") == 0;
    host_init(0, NULL); /* With no cache, each run parses and verifies its classes. */
    run(0);
    usleep(100000);
    Holdings before = holdings();
    long number = 1;
    /* What a failure is the first to need may stay loaded, but a leak would happen again. */
    for (int tries = 1; run(number);) {
        if (returns_to(before, tries == TRIES ? SETTLING_MS : SETTLING_MS / 20)) {
            number++;
            tries = 1;
            continue;
        }
        Holdings now = holdings();
        if (tries++ == TRIES) {
            printf("failure %ld leaks %ld blocks, %ld pages, %ld threads and %ld descriptors\n",
                   number, now.blocks - before.blocks, now.pages - before.pages,
                   now.threads - before.threads, now.descriptors - before.descriptors);
            return EXIT_FAILURE;
        }
        before = now;
    }
    printf("%ld failures, each clean\n", number - 1);
    return number > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
