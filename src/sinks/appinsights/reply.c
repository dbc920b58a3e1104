#include "sinks/appinsights/reply.h"

#include "base/map.h"

#include <jansson.h>

enum { OK = 200, PARTIAL = 206, BAD_REQUEST = 400, TOO_MANY = 429, QUOTA_SPENT = 439 };

static bool is_passing(json_int_t status)
{
    /* 401 and 403 pass when a token is renewed, and 439 with the day's quota. */
    static const json_int_t statuses[] = {401, 403, 408, 429, 439, 500, 502, 503, 504};

    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (statuses[i] == status)
            return true;
    }
    return false;
}

static uint64_t values_in(struct text line)
{
    json_t *item = json_loadb(line.data, line.size, JSON_DECODE_INT_AS_REAL, NULL);
    double count = 1;

    json_unpack(item, "{s:{s:{s:[{s:F}]}}}", "data", "baseData", "metrics", "count", &count);
    json_decref(item);
    return count >= 1 && count <= UINT32_MAX ? (uint64_t)count : 1;
}

/* Notes for each item that failed whether to send it again. False if the list makes no sense. */
static bool read_errors(const json_t *errors, struct map *failed, struct buffer *remark)
{
    for (size_t i = 0; i < json_array_size(errors); i++) {
        json_t *error = json_array_get(errors, i);
        const char *message = json_string_value(json_object_get(error, "message"));
        json_int_t index;
        json_int_t status;

        if (json_unpack(error, "{s:I,s:I}", "index", &index, "statusCode", &status) != 0 ||
            !map_put(failed, (uint64_t)index, is_passing(status)))
            return false;
        if (i == 0)
            buffer_add_format(remark, "%zu items failed, the first with %d: %s",
                              json_array_size(errors), (int)status, message ? message : "");
    }
    return true;
}

static struct verdict sort_items(const struct hearing *hearing, const struct map *failed)
{
    struct verdict verdict = {VERDICT_DELIVERED};
    struct text rest = bytes_as_text(hearing->body);
    size_t found = 0;
    size_t index = 0;

    for (struct text line; text_next_part(&rest, '\n', &line); index++) {
        uint32_t is_wanted_again;

        if (!map_get(failed, index, &is_wanted_again))
            continue;
        found++;
        *(is_wanted_again ? &verdict.values_again : &verdict.values_refused) += values_in(line);
        if (is_wanted_again)
            buffer_add_format(hearing->again, "%.*s\n", TEXT_ARGS(line));
    }

    unsigned status = hearing->reply->status;
    bool adds_up = found == failed->count && (status != BAD_REQUEST || found == index) &&
                   (status != PARTIAL || found > 0);
    return adds_up ? verdict : (struct verdict){VERDICT_REFUSED};
}

struct verdict appinsights_judge(const struct hearing *hearing)
{
    unsigned status = hearing->reply->status;
    const struct buffer *body = &hearing->reply->body;

    if (is_passing(status))
        return (struct verdict){VERDICT_RETRY,
                                .is_throttled = status == TOO_MANY || status == QUOTA_SPENT};
    if (status / 100 == 2 && status != PARTIAL && body->size == 0)
        return (struct verdict){VERDICT_DELIVERED};
    /* When no item is taken the status is the first one's, and others may be worth another try. */
    if (status != OK && status != PARTIAL && status != BAD_REQUEST)
        return (struct verdict){VERDICT_REFUSED};

    json_t *reply = json_loadb(body->data, body->size, 0, NULL);
    struct verdict verdict = {VERDICT_REFUSED};
    struct map failed = {0};

    if (json_is_object(reply) &&
        read_errors(json_object_get(reply, "errors"), &failed, hearing->remark))
        verdict = sort_items(hearing, &failed);
    map_release(&failed);
    json_decref(reply);
    return verdict;
}
