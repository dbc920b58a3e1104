#include "base/guid.h"

#include "base/hash.h"

static const char pattern[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
static const char digits[] = "0123456789abcdef";

static uint64_t first_half(struct guid guid)
{
    return (uint64_t)guid.first << 32 | (uint64_t)guid.second << 16 | guid.third;
}

uint64_t guid_hash(struct guid guid)
{
    return hash_pair(first_half(guid), guid.rest);
}

struct guid_text guid_text(struct guid guid)
{
    const uint64_t halves[2] = {first_half(guid), guid.rest};
    struct guid_text text;
    unsigned count = 0;

    memcpy(text.string, pattern, sizeof pattern);
    for (char *at = text.string; *at; at++) {
        if (*at == 'x') {
            *at = digits[halves[count / 16] >> (60 - count % 16 * 4) & 0xF];
            count++;
        }
    }
    return text;
}

bool guid_parse(struct text text, struct guid *guid)
{
    uint64_t halves[2] = {0};
    unsigned count = 0;

    if (text_strip_prefix(&text, "{") != text_strip_suffix(&text, "}") ||
        text.size != sizeof pattern - 1)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        size_t digit = text_find(TEXT_OF("0123456789abcdefABCDEF"), byte);

        if (pattern[i] == '-' ? byte != '-' : digit == 22)
            return false;
        if (pattern[i] == 'x') {
            halves[count / 16] = halves[count / 16] << 4 | (digit < 16 ? digit : digit - 6);
            count++;
        }
    }
    *guid = (struct guid){(uint32_t)(halves[0] >> 32), (uint16_t)(halves[0] >> 16),
                          (uint16_t)halves[0], halves[1]};
    return true;
}
