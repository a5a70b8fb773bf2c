/* files.h: the dashboard's files, embedded in the executable. */
#ifndef ADMIN_DASHBOARD_FILES_H
#define ADMIN_DASHBOARD_FILES_H

typedef struct {
    const char *path; /* As in a URL. /index.html is also served as /. */
    const char *content_type;
    const char *text;
} DashboardFile;

/* Ends with an entry that has no path. */
extern const DashboardFile dashboard_files[];

#endif
