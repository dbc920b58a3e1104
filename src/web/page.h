/* The page: one HTML file, built from ui/, that fetches nothing but the API. With data in place of
 * its marker it is a report. The texts are constant, and empty in a build without the page. */
#pragma once
#include "base/text.h"

/* Stands in the page once, before its script. */
#define PAGE_DATA_MARKER "<!--DATA-->"

struct text page_html(void);
/* The value of its Content-Security-Policy header. */
struct text page_policy(void);
