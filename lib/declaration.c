#include "declaration.h"

#include <stdio.h>
#include <string.h>

/* One that ends in `*` is a prefix. The list is the same on every system, so that a name which
 * works on one works on all. */
/* clang-format off */
static const char *const reserved_objects[] = {
    /* tacho's own. */
    "Tacho", "Tacho *", "TCP Peer", "Pressure", ".NET *",
    /* Windows', many of which tacho has on Linux too. */
    "Cache", "ICMP", "ICMPv6", "IPv4", "IPv6", "LogicalDisk", "Memory", "Network Adapter",
    "Network Interface", "Objects", "Paging File", "PhysicalDisk", "Process", "Process V2",
    "Processor", "Processor Information", "System", "TCPv4", "TCPv6", "Thread", "UDPv4", "UDPv6",
    /* Those of the other built-in sets. */
    "ASP.NET*", "MSSQL$*", "SQLServer:*", "Web Service", "Web Service Cache",
    NULL,
};
/* clang-format on */

/* A row has room for the NULL that ends it. */
static const char *const suffixes[][KIND_MAX_SHOWN + 1] = {
    [TACHO_VALUE] = {""},    [TACHO_TOTAL] = {"", "/sec"},
    [TACHO_RATE] = {"/sec"}, [TACHO_LEVEL] = {"", " +/sec", " -/sec"},
    [TACHO_GAUGE] = {""},    [TACHO_DURATION] = {""},
    [TACHO_AVERAGE] = {""},  [TACHO_RATIO] = {""},
    [TACHO_BUSY] = {""},
};

const char *const *tacho_kind_suffixes(enum tacho_kind kind)
{
    return suffixes[(size_t)kind < sizeof suffixes / sizeof suffixes[0] ? kind : 0];
}

/* Not tolower, which follows the application's locale. */
static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* How many bytes they share at their start, in any letter case. */
static size_t count_alike(const char *text, size_t size, const char *string)
{
    size_t count = 0;

    while (count < size && string[count] && lower(text[count]) == lower(string[count]))
        count++;
    return count;
}

static bool is_alike(const char *a, const char *b)
{
    size_t count = count_alike(a, SIZE_MAX, b);

    return !a[count] && !b[count];
}

bool tacho_object_is_reserved(const char *name, size_t size)
{
    for (const char *const *reserved = reserved_objects; *reserved; reserved++) {
        size_t stem = strcspn(*reserved, "*");

        if (count_alike(name, size, *reserved) >= stem && (size == stem || (*reserved)[stem]))
            return true;
    }
    return false;
}

static const char *skip_marks(const char *name)
{
    return name + strspn(name, " !\"#$%&'+,-./:;<=>?@[]^_`{|}~");
}

/* Most outputs spell Network-Interface as they do Network Interface. */
static bool looks_reserved(const char *name)
{
    for (const char *const *reserved = reserved_objects; *reserved; reserved++) {
        const char *a = skip_marks(name), *b = skip_marks(*reserved);

        while (*a && lower(*a) == lower(*b)) {
            a = skip_marks(a + 1);
            b = skip_marks(b + 1);
        }
        if (!*a && !*b)
            return true;
    }
    return false;
}

/* Takes a character. What is not UTF-8 gives 0. */
static uint32_t take_character(const char **rest)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t character = (unsigned char)*(*rest)++;
    int more = character >= 0xF0 ? 3 : character >= 0xE0 ? 2 : 1;

    if (character < 0x80)
        return character;
    if (character < 0xC0 || character >= 0xF8)
        return 0;
    character &= 0x3Fu >> more;
    for (int i = 0; i < more; i++) {
        if (((unsigned char)**rest & 0xC0) != 0x80)
            return 0;
        character = character << 6 | ((unsigned char)*(*rest)++ & 0x3F);
    }

    bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    return character < least[more] || character > 0x10FFFF || is_surrogate ? 0 : character;
}

static bool check_text(const char *text, size_t limit, const char *what, struct reason *reason)
{
    if (strlen(text) > limit)
        return reason_set(reason, "%s is longer than %zu bytes", what, limit);
    while (*text) {
        uint32_t character = take_character(&text);

        if (character == 0)
            return reason_set(reason, "%s is not UTF-8", what);
        if (character < ' ' || (character >= 0x7F && character < 0xA0))
            return reason_set(reason, "%s has a control character", what);
    }
    return true;
}

/* The forbidden characters are those that mean something at that place in a counter path. */
static bool check_name(const char *name, const char *forbidden, const char *what,
                       struct reason *reason)
{
    if (!name || !*name)
        return reason_set(reason, "%s is empty", what);
    if (!check_text(name, SEGMENT_MAX_NAME, what, reason))
        return false;
    if (name[0] == ' ' || name[strlen(name) - 1] == ' ')
        return reason_set(reason, "%s, \"%s\", begins or ends with a space", what, name);

    const char *found = strpbrk(name, forbidden);
    return !found || reason_set(reason, "%s, \"%s\", may not have %c", what, name, *found);
}

static bool check_object(const char *name, struct reason *reason)
{
    if (!check_name(name, "\\*()", "the object's name", reason))
        return false;
    if (!name[strspn(name, "0123456789")])
        return reason_set(reason, "the object's name, \"%s\", would be taken for an index", name);
    if (tacho_object_is_reserved(name, strlen(name)) || looks_reserved(name))
        return reason_set(reason, "the object's name, \"%s\", is kept for the system", name);
    return true;
}

static bool check_instance(const char *name, struct reason *reason)
{
    if (!check_name(name, "\\*()/#", "the instance's name", reason))
        return false;
    if (is_alike(name, "_Total"))
        return reason_set(reason, "the instance's name, \"%s\", is kept for the sum of all", name);
    return true;
}

static bool check_counter(const struct tacho_counter *counter, size_t index, struct reason *reason)
{
    char what[48];

    snprintf(what, sizeof what, "the name of counter %zu", index);
    if (!check_name(counter->name, "\\*", what, reason))
        return false;
    if (!tacho_kind_suffixes(counter->kind)[0])
        return reason_set(reason, "counter \"%s\" has the unknown kind %d", counter->name,
                          (int)counter->kind);
    snprintf(what, sizeof what, "the help of counter %zu", index);
    return !counter->help || check_text(counter->help, SEGMENT_MAX_HELP, what, reason);
}

static bool check_apart(const struct tacho_counter *a, const struct tacho_counter *b,
                        struct reason *reason)
{
    size_t shared = count_alike(a->name, SIZE_MAX, b->name);
    char names[2][SEGMENT_MAX_NAME + KIND_MAX_SUFFIX + 1];

    if (a->name[shared] && b->name[shared])
        return true;
    for (const char *const *end_a = tacho_kind_suffixes(a->kind); *end_a; end_a++) {
        for (const char *const *end_b = tacho_kind_suffixes(b->kind); *end_b; end_b++) {
            snprintf(names[0], sizeof names[0], "%s%s", a->name, *end_a);
            snprintf(names[1], sizeof names[1], "%s%s", b->name, *end_b);
            if (is_alike(names[0], names[1]))
                return reason_set(reason, "two counters would be shown as \"%s\"", names[0]);
        }
    }
    return true;
}

bool tacho_declaration_check(const struct declaration *declaration, struct reason *reason)
{
    const struct tacho_counter *counters = declaration->counters;

    if (!check_object(declaration->object, reason) ||
        !check_instance(declaration->instance, reason))
        return false;
    if (!counters || declaration->count == 0)
        return reason_set(reason, "there are no counters");
    if (declaration->count > SEGMENT_MAX_COUNTERS)
        return reason_set(reason, "%zu counters are more than the limit of %d", declaration->count,
                          SEGMENT_MAX_COUNTERS);
    for (size_t i = 0; i < declaration->count; i++) {
        if (!check_counter(&counters[i], i, reason))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (!check_apart(&counters[earlier], &counters[i], reason))
                return false;
        }
    }
    return true;
}
