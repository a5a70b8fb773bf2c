/* A test cannot lower the kernel's limits, so it tells the capacity that they are lower. */
#include "admin/supervisor/capacity.h"

#include <criterion/criterion.h>
#include <string.h>

static const Tunables tunables = {.max_isolates = 1000};

static void expect_refusal(Capacity *capacity, int64_t isolates, const char *limit)
{
    AtollError error = {""};
    capacity->surveying = true;
    cr_assert(!capacity_check(capacity, &tunables, isolates, &error));
    cr_assert(strstr(error.message, limit), "%s", error.message);
}

Test(capacity, a_refusal_names_the_limit_of_the_kernel)
{
    AtollError error;
    cr_assert(atoll_init(&(AtollOptions){0}, &error), "%s", error.message);
    Capacity capacity;
    capacity_init(&capacity, NULL);
    capacity.surveying = true;
    cr_assert(capacity_check(&capacity, &tunables, 999, &error), "%s", error.message);

    capacity.limits.mappings.value = capacity.survey.mappings + 400;
    cr_assert(capacity_check(&capacity, &tunables, 10, &error), "%s", error.message);
    expect_refusal(&capacity, 100, "memory mappings, and vm.max_map_count is");

    capacity.limits.threads.value = 1;
    expect_refusal(&capacity, 0, capacity.limits.threads.name);
}
