#include "admin/routes/logs.h"

#include "admin/routes/delivery.h"
#include "admin/routes/query.h"

#include <string.h>

void route_logs(ApiCall *call)
{
    FeedOptions options = {.tail = ALL_LINES};
    const char *tail = query_text(call, "tail");
    if (query_choice(call, "stream", "both|stdout|stderr", &options.stream) &&
        query_flag(call, "follow", &options.follows) &&
        (!tail || !strcmp(tail, "all") || query_number(call, "tail", UNIT_COUNT, &options.tail)) &&
        delivery_open(call, options))
        delivery_send(call);
}
