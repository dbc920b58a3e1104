/* What Windows is told of an application's object, for those who register it and for the DLL that
 * serves it. docs/provider.md has the layout. It is no part of libtacho's interface. */
#pragma once
#include "declaration.h"

/* The key of the object's service, as a format of wide text that takes the service's name. */
#define REGISTRATION_SERVICE_KEY L"SYSTEM\\CurrentControlSet\\Services\\%ls"
#define REGISTRATION_KEY REGISTRATION_SERVICE_KEY L"\\Performance"
#define REGISTRATION_TABLE_VALUE L"Tacho Table"
/* In a process whose environment sets this to `off`, the DLL gives nothing. */
#define REGISTRATION_DLL_VARIABLE L"TACHO_PROVIDER_DLL"

enum {
    REGISTRATION_NAME_SIZE = 64,
    REGISTRATION_KEY_LENGTH = REGISTRATION_NAME_SIZE + 64,
    REGISTRATION_MAX_TABLE = 1 + SEGMENT_MAX_TABLE,
    REGISTRATION_MAX_LANGUAGES = 16,
};

/* Bytes that grow. Start as `{0}`, look at `failed` when done, and free `data`. */
struct page {
    char *data; /* ends in NUL */
    size_t size;
    size_t capacity;
    bool failed;
};

struct languages {
    char ids[REGISTRATION_MAX_LANGUAGES][4]; /* three hexadecimal digits; the first is 009 */
    size_t count;
};

/* The name of the object's service and of its files: ASCII letters, digits and hyphens. Objects
 * that differ only in the case of ASCII letters have the same. */
void tacho_registration_name(const char *object, char name[REGISTRATION_NAME_SIZE]);

/* These want a declaration that keeps the rules, and ignore its instance. */
void tacho_registration_add_table(struct page *page, const struct declaration *declaration);
/* The two files that lodctr takes: NAME.h, and NAME.ini, as yet in UTF-8. Its texts are repeated
 * for each language. */
void tacho_registration_add_symbols(struct page *page, const struct declaration *declaration);
void tacho_registration_add_ini(struct page *page, const struct declaration *declaration,
                                const struct languages *languages);

/* The reverse of tacho_registration_add_table. The declaration points into the table and into
 * `counters`. False unless it is whole and keeps the rules. */
bool tacho_registration_parse(const char *table, size_t size, struct declaration *declaration,
                              struct tacho_counter counters[SEGMENT_MAX_COUNTERS]);
