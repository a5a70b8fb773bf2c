#include "server/client/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

void text_use_utf8(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

int text_write(FILE *out, const char *text)
{
    return text_write_part(out, text, strlen(text));
}

int text_write_part(FILE *out, const char *text, size_t length)
{
    int columns = 0;
    for (const char *end = text + length; text < end;) {
        wchar_t character;
        size_t size = mbrtowc(&character, text, (size_t)(end - text), &(mbstate_t){0});
        int width = size <= (size_t)(end - text) ? wcwidth(character) : -1;
        if (width < 0) {
            size = 1;
            width = (int)strlen("\\x00");
            if (out)
                fprintf(out, "\\x%02x", (unsigned char)*text);
        } else if (out) {
            fwrite(text, 1, size, out);
        }
        text += size;
        columns += width;
    }
    return columns;
}

void text_write_lines(FILE *out, const char *text, int indent)
{
    enum { TAB_COLUMNS = 4 };
    for (size_t length; text[length = strcspn(text, "\n")];) {
        text_write_part(out, text, length);
        text += length + 1;
        size_t tabs = strspn(text, "\t");
        fprintf(out, "\n%*s", indent + (int)tabs * TAB_COLUMNS, "");
        text += tabs;
    }
    text_write(out, text);
}
