#include "host/snapshot/side_by_side.h"

#include "atoll.h"

typedef struct {
    RescuedWork *work;
    void *context;
    bool is_done;
} SideWork;

static void *attempt(void *context)
{
    SideWork *side = context;
    side->is_done = rescue_attempt(side->work, side->context);
    return NULL;
}

bool side_by_side(RescuedWork *first, void *of_first, RescuedWork *second, void *of_second)
{
    SideWork side = {second, of_second, false};
    pthread_t thread;
    bool has_thread = atoll_thread_create(&thread, attempt, &side) == 0;
    bool is_done = rescue_attempt(first, of_first);
    if (has_thread)
        pthread_join(thread, NULL);
    else
        attempt(&side);
    return is_done && side.is_done;
}
