#include "server/minimums.h"

#include "admin/support/error.h"

#include <sys/resource.h>

enum { KIB = 10, MIB = 20 };

static const struct {
    int resource;
    char option;
    int shift;
    const char *unit;
    rlim_t least[2]; /* By aim. */
} minimums[] = {
    {RLIMIT_AS, 'v', MIB, " MiB", {1024, 2048}},    {RLIMIT_DATA, 'd', MIB, " MiB", {128, 192}},
    {RLIMIT_FSIZE, 'f', KIB, " KiB", {1024, 4096}}, {RLIMIT_STACK, 's', KIB, " KiB", {128, 128}},
    {RLIMIT_NOFILE, 'n', 0, "", {8, 64}},           {RLIMIT_NPROC, 'u', 0, "", {0, 64}},
};

bool minimums_check(Aim aim, AtollError *error)
{
    for (size_t i = 0; i < sizeof minimums / sizeof *minimums; i++) {
        struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
        getrlimit(minimums[i].resource, &limit);
        unsigned long long value = limit.rlim_cur >> minimums[i].shift;
        unsigned long long least = minimums[i].least[aim];
        if (value < least)
            return error_set(error, "ulimit -%c is %llu%s, and Atoll needs %llu%s or more",
                             minimums[i].option, value, minimums[i].unit, least, minimums[i].unit);
    }
    return true;
}
