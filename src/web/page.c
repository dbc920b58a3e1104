#include "web/page.h"

#ifdef TACHO_UI
/* What cmake/page.cmake makes of ui/. */
extern const unsigned char page_file_html[], page_file_policy[];
extern const size_t page_file_html_size, page_file_policy_size;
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
