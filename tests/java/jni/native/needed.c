/* A library that others need. It has functions whose names Atoll's own dependencies have too. */

int needed_count(void)
{
    static int count;
    return ++count;
}

const char *sqlite3_libversion(void)
{
    return "own sqlite";
}

const char *event_get_version(void)
{
    return "own libevent";
}

const char *jansson_version_str(void)
{
    return "own jansson";
}
