#include "atoll.h"

#include "runtime/refusal.h"

void atoll_limit_paging(__attribute__((unused)) uint64_t bytes)
{
}

AtollPaging atoll_paging(void)
{
    return (AtollPaging){0};
}

AtollHibernation atoll_isolate_hibernate(__attribute__((unused)) AtollIsolate *isolate,
                                         __attribute__((unused)) int64_t patience_ns,
                                         AtollError *error)
{
    (void)REFUSE(error, "nothing can be put away yet");
    return ATOLL_NOT_WRITTEN;
}
