#include "web/page.h"

#ifdef TACHO_UI
#include "web/page_files.h"
#define PAGE_FILE(name) ((struct text){(const char *)(name), name##_size})
#else
#define PAGE_FILE(name) text_from("")
#endif

struct text page_html(void)
{
    return PAGE_FILE(page_file_html);
}

struct text page_policy(void)
{
    return PAGE_FILE(page_file_policy);
}
