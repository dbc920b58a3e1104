#include "os/code_page.h"

#include "os/windows/win32.h"

#include <limits.h>
#include <stdlib.h>

bool code_page_add(struct buffer *utf8, struct text bytes, uint32_t code_page)
{
    /* Enough for a name, so that a steady round allocates nothing. */
    wchar_t nearby[1024];

    if (!IsValidCodePage(code_page))
        return false;
    if (bytes.size == 0)
        return true;

    int size = bytes.size < INT_MAX ? (int)bytes.size : INT_MAX;
    int length = MultiByteToWideChar(code_page, 0, bytes.data, size, NULL, 0);
    wchar_t *wide = length <= (int)COUNT_OF(nearby) ? nearby : calloc((size_t)length, sizeof *wide);
    if (!wide) {
        utf8->failed = true;
        return true;
    }
    length = MultiByteToWideChar(code_page, 0, bytes.data, size, wide, length);
    win32_add_wide(utf8, wide, (size_t)length);
    if (wide != nearby)
        free(wide);
    return true;
}
