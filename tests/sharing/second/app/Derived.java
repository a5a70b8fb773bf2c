package app;

/** No longer extends Base, so code that was verified against the first version is now unsound. */
public class Derived {}
