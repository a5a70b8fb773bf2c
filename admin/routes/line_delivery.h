/* line_delivery.h: sends the lines of any number of runs as the answer to a call, first from the
 * history and then as they are written, and as fast as the client reads. Event loop only. */
#ifndef ADMIN_ROUTES_LINE_DELIVERY_H
#define ADMIN_ROUTES_LINE_DELIVERY_H

#include "admin/logs/layout.h"
#include "admin/logs/selection.h"
#include "admin/routes/call.h"

typedef struct {
    LogSelection selection;
    LineForm form;
    int64_t tail; /* Or ALL_LINES. */
    /* Goes on until the selected run or program has ended for good, or else until the server ends.
     */
    bool follows;
} LineRequest;

/* Also reads the parameter `since`. */
void line_delivery_send(ApiCall *call, LineRequest request);

/* Ends those that follow, for a server whose runs have all ended. */
void line_deliveries_close(Api *api);

#endif
