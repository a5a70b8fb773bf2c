#include "admin/cells/epitaph.h"

#include "base/text.h"
#include "vm/atoll.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_FRAMES = 16, MOST_LINE_BYTES = 240 };

static void write_cause(FILE *out, const siginfo_t *end, const char *report, const char *verdict)
{
    const char *name = sigabbrev_np(end->si_status);
    if (*verdict) {
        fprintf(out, "its cell %s", verdict);
    } else if (starts_with(report, ATOLL_CRASH_HEADLINE)) {
        report += strlen(ATOLL_CRASH_HEADLINE);
        fprintf(out, "its cell has crashed: %.*s", (int)strcspn(report, "\n"), report);
    } else if (end->si_code != CLD_EXITED && name) {
        fprintf(out, "its cell was killed by SIG%s", name);
    } else if (end->si_code != CLD_EXITED) {
        fprintf(out, "its cell was killed by signal %d", end->si_status);
    } else if (*report) {
        fprintf(out, "its cell has given up: %.*s", (int)strcspn(report, "\n"), report);
    } else {
        fprintf(out, "its cell has exited with status %d", end->si_status);
    }
}

/* A line that ends with a colon is the heading of a stack. */
static void write_details(FILE *out, const char *report)
{
    int frames = 0;
    for (const char *line = strchr(report, '\n'); line && *++line; line = strchr(line, '\n')) {
        int length = (int)strcspn(line, "\n");
        frames = length > 0 && line[length - 1] == ':' ? 0 : frames + 1;
        if (frames <= MOST_FRAMES && !starts_with(line, "Version: "))
            fprintf(out, "\n%.*s", length < MOST_LINE_BYTES ? length : MOST_LINE_BYTES, line);
    }
}

char *epitaph_compose(const siginfo_t *end, const char *report, const char *verdict)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    write_cause(out, end, report, verdict);
    if (starts_with(report, ATOLL_CRASH_HEADLINE))
        write_details(out, report);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
