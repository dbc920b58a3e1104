#include "web/parameters.h"

#include "base/array.h"
#include "base/calendar.h"
#include "web/request.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_NUMBER_BYTES = 40, MAX_TOP = 100000 };

#define MAX_TIME_MS (INT64_MAX / NS_PER_MS - 1)

/* Leaves the value as it is if the parameter is not there. */
static bool read_number(struct text query, const char *name, int64_t min, int64_t max,
                        int64_t *value, struct error *err)
{
    struct buffer text = {.limit = MAX_NUMBER_BYTES};
    bool is_fit =
        !request_next_parameter(&query, name, &text) ||
        (!text.failed && text_to_i64(buffer_text(&text), value) && *value >= min && *value <= max);

    buffer_release(&text);
    return is_fit || error_set(err, "%s: expected a whole number from %" PRId64 " to %" PRId64,
                               name, min, max);
}

static bool read_range(struct text query, struct archive_range *range, struct error *err)
{
    int64_t from_ms = INT64_MIN;
    int64_t to_ms = INT64_MAX;

    if (!read_number(query, "from", -MAX_TIME_MS, MAX_TIME_MS, &from_ms, err) ||
        !read_number(query, "to", -MAX_TIME_MS, MAX_TIME_MS, &to_ms, err))
        return false;
    range->from_ns = from_ms == INT64_MIN ? INT64_MIN : from_ms * NS_PER_MS;
    /* With all that the API shows as that millisecond. */
    range->to_ns = to_ms == INT64_MAX ? INT64_MAX : (to_ms + 1) * NS_PER_MS - 1;
    return from_ms <= to_ms || error_set(err, "from must not be later than to");
}

static bool read_paths(struct api_parameters *self, struct text query, struct error *err)
{
    struct buffer *texts = &self->texts;
    size_t count = 0;

    /* Decoding makes nothing longer, so the texts will not move. */
    texts->limit = query.size + 1;
    if (!buffer_reserve(texts, texts->limit))
        return error_no_memory(err);
    for (size_t start = 0; request_next_parameter(&query, "path", texts); start = texts->size) {
        if (texts->failed)
            return error_set(err, "path: a %% must be written %%25, and %%00 is not allowed");
        if (count == ARCHIVE_MAX_PATHS)
            return error_set(err, "more than the limit of %d paths", ARCHIVE_MAX_PATHS);
        if (!ARRAY_RESERVE(self->paths, self->path_capacity, count + 1))
            return error_no_memory(err);
        if (!path_parse(text_skip(buffer_text(texts), start), &self->paths[count++], err))
            return false;
    }
    self->choice.paths = self->paths;
    self->choice.path_count = count;
    return true;
}

bool parameters_read(struct api_parameters *parameters, struct text query, bool needs_path,
                     struct error *err)
{
    struct archive_choice *choice = &parameters->choice;
    int64_t points = ARCHIVE_DEFAULT_POINTS;
    int64_t top = ARCHIVE_DEFAULT_TOP;

    if (!read_paths(parameters, query, err) || !read_range(query, &choice->range, err) ||
        !read_number(query, "points", 1, ARCHIVE_MAX_POINTS, &points, err) ||
        !read_number(query, "top", 1, MAX_TOP, &top, err))
        return false;
    choice->points = (size_t)points;
    choice->top = (size_t)top;
    return !needs_path || choice->path_count > 0 || error_set(err, "give at least one path");
}

void parameters_release(struct api_parameters *parameters)
{
    free(parameters->paths);
    buffer_release(&parameters->texts);
}
