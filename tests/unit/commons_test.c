/* What a crashed cell has left in the commons counts against nobody. */
#include "base/commons.h"

#include <criterion/criterion.h>
#include <sys/wait.h>
#include <unistd.h>

static void publish_at(int fd, uint32_t seat, int64_t figure)
{
    pid_t child = fork();
    if (child == 0) {
        if (commons_join(fd, seat))
            commons_publish(COMMON_MEMORY, figure);
        _exit(0);
    }
    cr_assert_eq(waitpid(child, NULL, 0), child);
}

Test(commons, figures_in_free_seats_are_cleared)
{
    int fd = commons_found();
    uint32_t freed = commons_take_seat();
    uint32_t crashed = commons_take_seat();
    uint32_t living = commons_take_seat();
    commons_vacate(freed);
    publish_at(fd, living, 1);
    publish_at(fd, crashed, 10);
    publish_at(fd, freed, 100);
    publish_at(fd, living + 1, 1000);
    cr_assert_eq(commons_sum(COMMON_MEMORY), 111);

    commons_vacate(crashed);
    cr_assert_eq(commons_sum(COMMON_MEMORY), 1);
    while (commons_take_seat() <= living)
        continue;
    cr_assert_eq(commons_sum(COMMON_MEMORY), 1);
}
