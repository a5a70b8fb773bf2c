/* embed.h: a file as data in the program. The user's CMakeLists.txt states the dependency. */
#ifndef BASE_EMBED_H
#define BASE_EMBED_H

/* Declares name, and name_end just past its bytes. A zero follows, so a text is a string. */
#define EMBED(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name "_end: .byte 0\n" \
            ".popsection");                                                                   \
    extern const char(name)[] __attribute__((visibility("hidden")));                          \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#endif
