/* The user's web browser. */
#pragma once
#include "base/error.h"

/* Whether there is a desktop to show one on. */
bool browser_is_there(void);
/* Has it show the address, and does not wait for it. */
bool browser_open(const char *url, struct error *err);
