#include "admin/routes/logs.h"

#include "admin/routes/delivery.h"
#include "admin/routes/query.h"

#include <string.h>

enum { FORMAT_TEXT, FORMAT_FRAMES };

static bool read_options(ApiCall *call, FeedOptions *options)
{
    const char *tail = query_text(call, "tail");
    int format = FORMAT_TEXT;
    if (!query_choice(call, "stream", "both|stdout|stderr", &options->stream) ||
        !query_flag(call, "follow", &options->follows) ||
        !query_choice(call, "format", "text|frames", &format) ||
        !query_number(call, "from", UNIT_COUNT, &options->from) ||
        (tail && strcmp(tail, "all") != 0 &&
         !query_number(call, "tail", UNIT_COUNT, &options->tail)))
        return false;
    options->is_resumable = format == FORMAT_FRAMES;
    options->resumes = query_text(call, "from") != NULL;
    return !options->resumes || options->is_resumable ||
           reply_problem(call, 400, "from: it needs format=frames, which gives the positions");
}

void route_logs(ApiCall *call)
{
    FeedOptions options = {.tail = ALL_LINES};
    if (read_options(call, &options) && delivery_open(call, options))
        delivery_send(call);
}
