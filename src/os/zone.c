#include "os/zone.h"

#include "base/calendar.h"

static const char *rules_name(const struct zone *zone)
{
    return text_alike(text_from(zone->name), TEXT_OF("local")) ? NULL : zone->name;
}

/* +2, +02, +0200 or +02:00 */
static bool parse_offset(struct text text, int32_t *offset_s)
{
    enum { MAX_HOURS = 14 };
    int sign = text.data[0] == '-' ? -1 : 1;
    struct text digits = text_skip(text, 1);
    size_t colon = text_find(digits, ':');
    bool has_colon = colon < digits.size;
    struct text hour_digits = text_head(digits, has_colon ? colon : 2);
    struct text minute_digits = text_skip(digits, hour_digits.size + has_colon);
    uint64_t hours;
    uint64_t minutes = 0;

    if (!text_to_u64(hour_digits, &hours) || hours > MAX_HOURS)
        return false;
    if ((has_colon || minute_digits.size > 0) &&
        (minute_digits.size != 2 || !text_to_u64(minute_digits, &minutes) || minutes > 59))
        return false;
    *offset_s = sign * (int32_t)(hours * 60 + minutes) * 60;
    return true;
}

bool zone_find(const char *name, struct zone *zone, struct error *err)
{
    struct text rest = text_from(name);
    struct text start = text_head(rest, 3);

    *zone = (struct zone){name};
    if (text_alike(start, TEXT_OF("UTC")) || text_alike(start, TEXT_OF("GMT")))
        rest = text_skip(rest, start.size);
    if (rest.size == 0 || text_alike(rest, TEXT_OF("Z")))
        return true;
    if (rest.data[0] == '+' || rest.data[0] == '-')
        return parse_offset(rest, &zone->offset_s) ||
               error_set(err, "expected an offset from -14:00 to +14:00, found '%.80s'", name);
    zone->has_rules = true;
    return zone_rules_load(rules_name(zone), err);
}

int64_t zone_offset_ns(const struct zone *zone, int64_t time_ns)
{
    return NS_PER_SECOND *
           (zone->has_rules ? zone_rules_offset_s(rules_name(zone), time_ns) : zone->offset_s);
}

/* No zone changes its clocks twice in two days, so one of two offsets applies. A time that spring
 * skips is read by the clock that nobody has changed yet. */
int64_t zone_moment(const struct zone *zone, int64_t local_ns, int64_t after_ns)
{
    int64_t by_former = local_ns - zone_offset_ns(zone, local_ns - NS_PER_DAY);
    int64_t by_latter = local_ns - zone_offset_ns(zone, local_ns + NS_PER_DAY);

    if (by_former == by_latter || by_latter + zone_offset_ns(zone, by_latter) != local_ns)
        return by_former;

    bool is_former_valid = by_former + zone_offset_ns(zone, by_former) == local_ns;
    return is_former_valid && by_former >= after_ns ? by_former : by_latter;
}
