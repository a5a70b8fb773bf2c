/* Preloaded, it makes sqlite claim to be the version of Ubuntu 22.04. */
const char *sqlite3_libversion(void)
{
    return "3.37.2";
}

int sqlite3_libversion_number(void)
{
    return 3037002;
}
