/* files.h: the dashboard's files, embedded in the executable. */
#ifndef ADMIN_DASHBOARD_FILES_H
#define ADMIN_DASHBOARD_FILES_H

typedef struct {
    const char *path;
    const char *content_type;
    const char *text;
} DashboardFile;

/* The file that has this path in a URL, or NULL. */
const DashboardFile *dashboard_file(const char *path);

#endif
