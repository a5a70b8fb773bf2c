/* An isolate's output: what is kept and, when following, what comes after it. */
#include "admin/routes/routes.h"

#include "admin/routes/feed.h"

#include <string.h>

void route_logs(ApiCall *call)
{
    FeedOptions options = {.tail = ALL_LINES};
    const char *tail = query_text(call, "tail");
    if (query_choice(call, "stream", "both|stdout|stderr", &options.stream) &&
        query_flag(call, "follow", &options.follows) &&
        (!tail || !strcmp(tail, "all") || query_number(call, "tail", UNIT_COUNT, &options.tail)) &&
        feed_open(call, options))
        feed_send(call);
}
