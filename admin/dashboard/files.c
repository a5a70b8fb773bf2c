#include "admin/dashboard/files.h"

#include "base/embed.h"

#include <string.h>

EMBED(dashboard_page, SOURCE_DIR "/index.html");
EMBED(dashboard_icon, SOURCE_DIR "/icon.svg");
EMBED(dashboard_script, BUNDLE_DIR "/main.js");
EMBED(dashboard_style, BUNDLE_DIR "/style.css");

static const DashboardFile files[] = {
    {"/", "text/html; charset=utf-8", dashboard_page},
    {"/index.html", "text/html; charset=utf-8", dashboard_page},
    {"/icon.svg", "image/svg+xml", dashboard_icon},
    {"/main.js", "text/javascript; charset=utf-8", dashboard_script},
    {"/style.css", "text/css; charset=utf-8", dashboard_style},
};

const DashboardFile *dashboard_file(const char *path)
{
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (!strcmp(files[i].path, path))
            return &files[i];
    }
    return NULL;
}
