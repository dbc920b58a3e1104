#include "sinks/metrics/words.h"

#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WORDS = WORDS_MAX_BYTES / 2 };

/* A name in pieces. What does not fit is cut. */
struct words {
    char letters[WORDS_MAX_BYTES];
    size_t letter_count;
    struct text items[MAX_WORDS];
    size_t count;
    bool is_in_word;
};

/* How a name may spell its counter's unit. */
static const char *const spellings[] = {
    [UNIT_NONE] = "",
    [UNIT_BYTES] = "bytes",
    [UNIT_KILOBYTES] = "kb kib kbytes kilobytes",
    [UNIT_MEGABYTES] = "mb mib mbytes megabytes",
    [UNIT_SECONDS] = "s sec secs seconds",
    [UNIT_MILLISECONDS] = "ms msec msecs millisec milliseconds",
    [UNIT_PERCENT] = "percent percentage pct",
    [UNIT_BITS_PER_SECOND] = "bps",
    [UNIT_MEGAHERTZ] = "mhz",
};

/* promtool takes these for a type, or for a unit that is abbreviated or not a base unit. */
#define FROWNED_ON                                                                         \
    "counter gauge histogram summary s ms us ns sec b kb mb gb tb pb m h d minutes hours " \
    "days weeks kelvins fahrenheit rankine inches yards miles bits calories pounds ounces"
#define BASE_UNITS "amperes bytes celsius grams joules kelvin meters metres seconds volts"
#define UNIT_PREFIXES                                                                           \
    "pico nano micro milli centi deci deca hecto kilo kibi mega mibi giga gibi tera tebi peta " \
    "pebi"

static bool is_one_of(struct text word, const char *list)
{
    struct text rest = text_from(list);

    for (struct text item; text_next_word(&rest, &item);) {
        if (text_equal(word, item))
            return true;
    }
    return false;
}

static bool is_frowned_on(struct text word)
{
    struct text prefixes = TEXT_OF(UNIT_PREFIXES);

    for (struct text prefix; text_next_word(&prefixes, &prefix);) {
        struct text unit = text_skip(word, prefix.size);

        if (text_equal(text_head(word, prefix.size), prefix) && is_one_of(unit, BASE_UNITS))
            return true;
    }
    return is_one_of(word, FROWNED_ON);
}

static void add_letters(struct words *words, const char *letters)
{
    size_t size = strlen(letters);

    /* Each word takes an underscore too. */
    if (words->letter_count + words->count + size >= WORDS_MAX_BYTES)
        return;
    if (!words->is_in_word)
        words->items[words->count++] = (struct text){words->letters + words->letter_count, 0};
    for (size_t i = 0; i < size; i++)
        words->letters[words->letter_count++] = letters[i];
    words->items[words->count - 1].size += size;
    words->is_in_word = true;
}

static const char *word_for_sign(uint32_t sign, struct text rest)
{
    static const char signs[] = "/&<>";
    static const char *const words[] = {"per", "and", "below", "above"};
    const char *found = sign > 0 && sign < 0x80 ? strchr(signs, (int)sign) : NULL;

    if ((sign == '+' || sign == '-') && text_is(rest, "/sec"))
        return sign == '+' ? "added" : "removed";
    return found ? words[found - signs] : NULL;
}

static bool is_lower(uint32_t character)
{
    return character >= 'a' && character <= 'z';
}

static bool is_upper(uint32_t character)
{
    return character >= 'A' && character <= 'Z';
}

/* PhysicalDisk is two words, but MiB and mSec are one. Other alphabets are spelled by number, so
 * that names in them stay apart. */
static void split(struct words *words, struct text text)
{
    uint32_t former = 0;

    while (text.size > 0) {
        uint32_t character = utf8_next(&text);
        const char *word = word_for_sign(character, text);
        char letters[12] = {(char)utf8_lower(character)};

        if (character == '/' && former == 'I' && text_is(text_head(text, 1), "O"))
            continue;
        if (word || (is_upper(character) && is_lower(former) && words->is_in_word &&
                     words->items[words->count - 1].size > 2))
            words->is_in_word = false;
        if (character >= 0x80)
            snprintf(letters, sizeof letters, "u%04x", (unsigned)utf8_lower(character));

        bool is_letter = utf8_is_ascii_alphanumeric(character) ||
                         (character >= 0x80 && !utf8_is_space(character));
        if (word || is_letter)
            add_letters(words, word ? word : letters);
        words->is_in_word &= is_letter;
        former = character;
    }
}

static void add_word(struct buffer *name, struct text word)
{
    if (name->size > 0)
        buffer_add_byte(name, '_');
    buffer_add(name, word);
}

void words_add_plain(struct buffer *name, struct text text)
{
    struct words words = {0};

    split(&words, text);
    for (size_t i = 0; i < words.count; i++)
        add_word(name, words.items[i]);
}

static bool is_at(const struct words *words, size_t i, const char *list)
{
    return i < words->count && is_one_of(words->items[i], list);
}

static bool is_per_second(const struct words *words, size_t i)
{
    return is_at(words, i, "per") && is_at(words, i + 1, "s sec second");
}

static bool is_unit(const struct words *words, size_t i, struct wording wording)
{
    return wording.base_unit && is_at(words, i, spellings[wording.unit]);
}

void words_add(struct buffer *name, struct text text, struct wording wording)
{
    struct words words = {0};
    bool has_unit = !wording.base_unit;
    bool is_rate = false;

    split(&words, text);
    for (size_t i = 0; i < words.count; i++) {
        if (is_per_second(&words, i)) {
            is_rate = true;
            i++;
        } else if (is_unit(&words, i, wording) && is_at(&words, i + 1, "per") &&
                   !is_per_second(&words, i + 1)) {
            add_word(name, text_from(wording.base_unit));
            has_unit = true;
        } else if (is_unit(&words, i, wording) ||
                   (is_at(&words, i, "in") && is_unit(&words, i + 1, wording)) ||
                   (wording.is_total && is_at(&words, i, "total") &&
                    is_per_second(&words, i + 1))) {
            continue;
        } else if (is_frowned_on(words.items[i])) {
            buffer_add(name, words.items[i]); /* joined to the word before it: 100ms */
        } else {
            add_word(name, words.items[i]);
        }
    }
    if (!has_unit)
        add_word(name, text_from(wording.base_unit));
    if (is_rate && !wording.is_total && wording.unit != UNIT_BITS_PER_SECOND)
        add_word(name, TEXT_OF("per_second"));
}
