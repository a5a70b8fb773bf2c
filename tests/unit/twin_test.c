#include "os/twin.h"

#include "base/kernel_file.h"
#include "os/pages.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 512, SIZE = PAGES * PAGE_BYTES, SECOND = PAGE_BYTES, THIRD = 2 * PAGE_BYTES };

static Twin twin;
static char *file;

static void borrow_file_of_x(void)
{
    int fd = memfd_create("twin", 0);
    cr_assert(ftruncate(fd, SIZE) == 0);
    file = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    memset(file, 'x', SIZE);
    cr_assert(twin_open(&twin, (size_t)64 << 20, PROT_READ, NULL));
    cr_assert(twin_borrow(&twin, (FilePages){fd, 0, SIZE}));
    close(fd);
}

/* The status of a child that has no handlers, so that a sanitizer leaves a fault alone. */
static int status_after(void (*body)(const char *address), const char *address)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, false);
        signal(SIGSEGV, SIG_DFL);
        body(address);
        _exit(0);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child);
    return status;
}

static void write_to(const char *address)
{
    *(volatile char *)address = 'x';
}

Test(twin, a_write_copies_only_its_pages, .init = borrow_file_of_x)
{
    memset(twin_own(&twin, SECOND - 1, 2), 'y', 2);
    cr_assert(memcmp(twin.view + SECOND - 2, "xyyx", 4) == 0);
    cr_assert_null(memchr(file, 'y', SIZE));
    cr_assert_eq(twin.copied, THIRD);
    cr_assert(WIFSIGNALED(status_after(write_to, twin.view + SECOND)));
    cr_assert(WIFSIGNALED(status_after(write_to, twin.view + THIRD)));
    cr_assert(WIFSIGNALED(status_after(write_to, twin.writable + THIRD)));

    cr_assert(twin_reach(&twin, SIZE + 1));
    twin.writable[SIZE] = 'z';
    cr_assert_eq(twin.view[SIZE], 'z');
}

static void *mark_and_read(void *argument)
{
    size_t own = (size_t)argument;
    size_t wrong = 0;
    for (size_t at = 0; at < SIZE; at += PAGE_BYTES) {
        for (int i = 0; i < 2000; i++)
            wrong += *(const volatile char *)(twin.view + at + PAGE_BYTES - 1) != 'x';
        *(char *)twin_own(&twin, at + own, 1) = 'y';
    }
    return (void *)wrong;
}

Test(twin, threads_that_race_lose_no_write_and_see_no_gap, .init = borrow_file_of_x)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        cr_assert(pthread_create(&threads[i], NULL, mark_and_read, (void *)i) == 0);
    for (size_t i = 0; i < 4; i++) {
        void *wrong = NULL;
        cr_assert(pthread_join(threads[i], &wrong) == 0 && !wrong);
    }
    for (size_t at = 0; at < SIZE; at += PAGE_BYTES)
        cr_assert(memcmp(twin.view + at, "yyyyx", 5) == 0);
}

static void write_without_mappings(const char *view)
{
    char *earlier = twin_own(&twin, 0, 1);
    for (int i = 0; mmap(NULL, PAGE_BYTES, i % 2 ? PROT_READ : PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
         i++)
        continue;
    *(char *)twin_own(&twin, THIRD, 1) = 'y';
    *(char *)twin_own(&twin, 1, 1) = 'y';
    *earlier = 'y';
    if (!twin.is_unlocked || view[THIRD] != 'y' || memcmp(view, "yyx", 3) != 0)
        _exit(1);
}

Test(twin, a_write_succeeds_when_the_process_has_no_more_mappings, .init = borrow_file_of_x)
{
    KernelFile limit;
    kernel_file_read(&limit, "/proc/sys", "vm/max_map_count");
    if (kernel_file_number(&limit, "") > 1 << 20)
        cr_skip_test("vm.max_map_count is too large to reach");
    cr_assert_eq(status_after(write_without_mappings, twin.view), 0);
    cr_assert_null(memchr(file, 'y', SIZE));
}
