/* One tree of settings, whatever they were written in, that knows where each value came from; and
 * the mistakes found in them. Readers go on after a mistake, so that one run names them all.
 *
 * The tree has the shape of tacho's YAML. Everything in it lives until settings_free. It belongs
 * to one thread at a time. */
#pragma once
#include "base/buffer.h"

enum {
    SETTINGS_MAX_BYTES = 64 << 20, /* of memory, for the whole tree */
    SETTINGS_MAX_REMARKS = 100,    /* of each kind; more are only counted */
};

struct origin {
    const char *file; /* or a flag, such as "--to"; must live as long as the settings */
    unsigned line;    /* from 1; 0 where there are no lines */
};

enum setting_kind { SETTING_TEXT, SETTING_LIST, SETTING_MAP };

struct setting {
    enum setting_kind kind;
    const char *key;  /* in a list's item, the list's key */
    const char *text; /* "" unless the kind is SETTING_TEXT */
    struct origin origin;
    struct setting *first; /* a list's items, or a map's entries */
    struct setting *last;
    struct setting *next;
    /* It, or a value that belongs in it, was wrong and is left out. That mistake is on record, so
     * what it lacks is not another. */
    bool is_incomplete;
};

/* Something to tell the user about their settings. */
struct remark {
    bool is_mistake;  /* else a warning, and the settings can still be used */
    const char *text; /* "tacho.yaml:3: interval: …" */
    struct origin origin;
    struct remark *next;
};

struct settings;

/* The root is an empty map. NULL when out of memory. */
struct settings *settings_new(void);
void settings_free(struct settings *settings);
struct setting *settings_root(struct settings *settings);

/* When memory runs out, each of these records a mistake and returns NULL. They accept a NULL
 * parent and then do nothing, so a reader need not check. Keys and texts are copied; under a list
 * the key is ignored. */
struct setting *settings_add_text(struct settings *settings, struct setting *parent,
                                  struct text key, struct text text, struct origin origin);
struct setting *settings_add_group(struct settings *settings, struct setting *parent,
                                   struct text key, enum setting_kind kind, struct origin origin);
/* Zeroed memory, and a string, that live as long as the settings. */
void *settings_allocate(struct settings *settings, size_t size);
const char *settings_keep(struct settings *settings, struct text text);
/* The file that a setting names. A relative one in a config lies beside that config. */
const char *settings_path(struct settings *settings, const struct setting *setting);

/* In any letter case. */
bool setting_is_named(const struct setting *setting, const char *key);
/* A map's entry by its key, in any letter case. NULL if there is none, or if map is NULL. */
struct setting *setting_find(const struct setting *map, const char *key);
void setting_remove(struct setting *map, const char *key);
/* Whether they say the same, wherever they were written. */
bool setting_equal(const struct setting *a, const struct setting *b);

bool origin_is_flag(struct origin origin);
/* Adds "file:line", or as much of it as there is. */
void origin_add(struct buffer *buffer, struct origin origin);

/* Both put the origin in front. Name the key, and what would be right. The first returns false. */
PRINTF_LIKE(3, 4)
bool settings_mistake(struct settings *settings, struct origin origin, const char *format, ...);
PRINTF_LIKE(3, 4)
void settings_warning(struct settings *settings, struct origin origin, const char *format, ...);

size_t settings_mistake_count(const struct settings *settings);
/* In the order in which they were made. */
const struct remark *settings_remarks(const struct settings *settings);
