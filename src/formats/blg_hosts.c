#include "formats/blg_hosts.h"

#include "base/array.h"
#include "base/hash.h"
#include "formats/perf_namer.h"

#include <stdlib.h>

enum { MAX_NAME_SIZE = 255 };

void blg_hosts_release(struct blg_hosts *hosts)
{
    for (size_t i = 0; i < hosts->count; i++) {
        struct blg_host *host = hosts->all[i];

        perf_decoder_free(host->decoder);
        perf_names_release(&host->names);
        buffer_release(&host->pairs);
        buffer_release(&host->name);
        free(host);
    }
    free((void *)hosts->all);
    map_release(&hosts->by_name);
    *hosts = (struct blg_hosts){0};
}

struct blg_host *blg_hosts_find(struct blg_hosts *hosts, struct text name, struct error *err)
{
    uint64_t key = hash_text_lower(name);
    uint32_t index = (uint32_t)hosts->count;

    if (map_get(&hosts->by_name, key, &index))
        return hosts->all[index];
    if (index == READING_MAX_HOSTS) {
        error_format(err, "more than the limit of %d hosts", READING_MAX_HOSTS);
        return NULL;
    }

    struct blg_host *host = calloc(1, sizeof *host);
    if (!host ||
        !array_reserve((void *)&hosts->all, &hosts->capacity, (size_t)index + 1, sizeof(void *)) ||
        !map_put(&hosts->by_name, key, index)) {
        error_no_memory(err);
        free(host);
        return NULL;
    }
    host->name.limit = (size_t)4 * MAX_NAME_SIZE;
    host->pairs.limit = PERF_TABLE_MAX_SIZE;
    buffer_add_printable(&host->name, text_head(name, MAX_NAME_SIZE), '?');
    return hosts->all[hosts->count++] = host;
}

static struct text first_index(struct bytes pairs)
{
    return bytes_as_text(cursor_utf16(&(struct cursor){.bytes = pairs}));
}

bool blg_hosts_add_names(struct blg_hosts *hosts, struct bytes message, struct error *err)
{
    struct cursor cursor = {.bytes = message};
    struct buffer spelled = {.limit = (size_t)2 * PERF_STRING_MAX_SIZE};

    perf_string_add(&spelled, (struct perf_string){cursor_utf16(&cursor)});

    struct text name = buffer_text(&spelled);
    text_strip_prefix(&name, "\\\\");

    struct blg_host *host = blg_hosts_find(hosts, name, err);
    struct bytes pairs = bytes_skip(message, cursor.at);
    buffer_release(&spelled);
    if (!host)
        return false;
    /* The table begins again, as it does for each run of a log that is appended to. */
    if (text_equal(first_index(pairs), first_index(bytes_from_text(buffer_text(&host->pairs)))))
        buffer_truncate(&host->pairs, 0);
    buffer_add(&host->pairs, bytes_as_text(bytes_head(pairs, pairs.size / 2 * 2)));
    host->has_new_pairs = true;
    return !host->pairs.failed ||
           error_set(err, "they take more than the limit of %d MB", PERF_TABLE_MAX_SIZE >> 20);
}

bool blg_host_read_block(struct blg_host *host, struct bytes bytes, struct reading *reading,
                         struct error *err)
{
    struct perf_block block;
    bool has_names = true;

    if (!perf_block_open(&block, bytes, err))
        return false;
    if (!host->decoder &&
        !(host->decoder = perf_decoder_new(&host->names, (struct perf_labeller){0})))
        return error_no_memory(err);
    if (host->has_new_pairs)
        has_names = perf_names_load(&host->names, PERF_TABLE_NAMES,
                                    bytes_from_text(buffer_text(&host->pairs)), err);
    host->has_new_pairs = false;
    perf_decoder_read(host->decoder, &block, reading);
    return has_names || error_wrap(err, "the table of names");
}
