/* embed.h: a file of admin/ as a string in the program. CMakeLists.txt states the dependency. */
#ifndef ADMIN_SUPPORT_EMBED_H
#define ADMIN_SUPPORT_EMBED_H

#define EMBED_TEXT(name, path)                                                      \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" ADMIN_DIR "/" path "\"\n" \
            ".byte 0\n.popsection");                                                \
    extern const char(name)[] __attribute__((visibility("hidden")))

#endif
