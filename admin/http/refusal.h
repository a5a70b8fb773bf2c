/* refusal.h: why a request cannot be served, and the names of statuses. Any thread may call. */
#ifndef ADMIN_HTTP_REFUSAL_H
#define ADMIN_HTTP_REFUSAL_H

#include <stdbool.h>

typedef struct {
    int status; /* 0 if there is no refusal. */
    char detail[160];
} Refusal;

/* Fills in refusal and returns false. */
__attribute__((format(printf, 3, 4))) bool refuse(Refusal *refusal, int status, const char *format,
                                                  ...);

const char *status_title(int status);

#endif
