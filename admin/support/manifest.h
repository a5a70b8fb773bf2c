/* manifest.h: the main attributes of a jar's manifest, as the JAR File Specification gives them.
 *
 * Any thread may call. */
#ifndef ADMIN_SUPPORT_MANIFEST_H
#define ADMIN_SUPPORT_MANIFEST_H

#define MANIFEST_NAME "META-INF/MANIFEST.MF"

/* The attribute's value with its lines joined, to be freed. NULL if there is none, or no memory. */
char *manifest_attribute(const char *manifest, const char *name);

#endif
