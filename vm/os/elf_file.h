/* elf_file.h: a shared library's file, mapped only to be read. */
#ifndef VM_OS_ELF_FILE_H
#define VM_OS_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int fd;
    const char *bytes;
    size_t size;
    const Elf64_Shdr *sections;
    size_t section_count;
    /* The symbols that it exports or imports, and the text of their names. */
    const Elf64_Shdr *symbol_table;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
    const Elf64_Dyn *dynamic; /* Its entries, too, point into names. */
} ElfFile;

/* The file is trusted. False with errno set if it cannot be read, or is no library for this
 * processor. */
bool elf_file_open(ElfFile *file, const char *path);

/* Preserves errno. */
void elf_file_close(ElfFile *file);

#endif
