#include "admin/dashboard/files.h"

const DashboardFile dashboard_files[] = {{0}};
