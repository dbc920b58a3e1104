#include "web/scrapes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define NO_ROUND ((struct response){STATUS_UNAVAILABLE, "there is no round yet\n"})

static const char *const content_types[] = {
    [EXPOSITION_TEXT] = "text/plain; version=0.0.4; charset=utf-8",
    [EXPOSITION_OPENMETRICS] = "application/openmetrics-text; version=1.0.0; charset=utf-8",
};

/* A round is written out at most once in each way, however many clients ask. */
struct page {
    struct body *body;
    uint64_t posting_number; /* 0 if the body is of no use */
};

struct scrapes {
    struct board *board;
    struct gzip *gzip;
    struct page plain[EXPOSITION_COUNT];
    struct page gzipped[EXPOSITION_COUNT];
    struct buffer unpacked;
    struct buffer *packed; /* of the page that is being written */
    atomic_uint_fast64_t values_served;
};

struct scrapes *scrapes_new(struct board *board, struct gzip *gzip)
{
    struct scrapes *scrapes = malloc(sizeof *scrapes);

    if (scrapes)
        *scrapes = (struct scrapes){board, gzip, .unpacked = {.limit = SNAPSHOT_MAX_TEXT_BYTES}};
    return scrapes;
}

void scrapes_free(struct scrapes *scrapes)
{
    if (!scrapes)
        return;
    for (size_t i = 0; i < EXPOSITION_COUNT; i++) {
        body_release(scrapes->plain[i].body);
        body_release(scrapes->gzipped[i].body);
    }
    buffer_release(&scrapes->unpacked);
    free(scrapes);
}

static void pack(struct scrapes *self, bool is_last)
{
    self->packed->failed |= self->unpacked.failed;
    gzip_add(self->gzip, self->packed, buffer_text(&self->unpacked), is_last);
    buffer_truncate(&self->unpacked, 0);
}

static void pack_piece(void *context, struct buffer *text)
{
    (void)text;
    pack(context, false);
}

/* NULL when out of memory. */
static struct body *body_for(struct scrapes *self, struct posting posting,
                             enum exposition exposition, bool is_gzipped)
{
    struct page *page = is_gzipped ? &self->gzipped[exposition] : &self->plain[exposition];

    if (page->posting_number == posting.number)
        return page->body;
    page->posting_number = 0;
    if (!page->body || page->body->holders > 1) {
        body_release(page->body);
        if (!(page->body = body_new(SNAPSHOT_MAX_TEXT_BYTES)))
            return NULL;
    }

    struct buffer *bytes = &page->body->bytes;
    buffer_truncate(bytes, 0);
    if (is_gzipped) {
        self->packed = bytes;
        snapshot_write(posting.snapshot, exposition, &self->unpacked, pack_piece, self);
        pack(self, true);
    } else {
        snapshot_write(posting.snapshot, exposition, bytes, NULL, NULL);
    }
    if (bytes->failed)
        return NULL;
    page->posting_number = posting.number;
    return page->body;
}

static enum exposition exposition_for(const struct request *request)
{
    int weight = request_weight(request, "Accept", "application/openmetrics-text");

    return weight > 0 && weight >= request_weight(request, "Accept", "text/plain")
               ? EXPOSITION_OPENMETRICS
               : EXPOSITION_TEXT;
}

static struct response answer_metrics(struct scrapes *self, const struct request *request,
                                      struct posting posting)
{
    enum exposition exposition = exposition_for(request);
    bool is_gzipped = self->gzip && request_accepts_gzip(request);

    if (!posting.snapshot)
        return NO_ROUND;

    struct body *body = body_for(self, posting, exposition, is_gzipped);
    if (!body)
        return (struct response){STATUS_UNAVAILABLE, "out of memory\n"};
    if (strcmp(request->method, "GET") == 0)
        self->values_served += posting.snapshot->metric_count;
    return (struct response){STATUS_OK, .body = body, .type = content_types[exposition],
                             .is_gzipped = is_gzipped,
                             .headers = "Vary: Accept, Accept-Encoding\r\n"};
}

struct response scrapes_answer_metrics(struct scrapes *scrapes, const struct request *request)
{
    struct response response = answer_metrics(scrapes, request, board_take(scrapes->board));

    board_put_back(scrapes->board);
    return response;
}

struct response scrapes_answer_health(struct scrapes *scrapes)
{
    struct posting posting = board_take(scrapes->board);

    board_put_back(scrapes->board);
    if (!posting.snapshot)
        return NO_ROUND;
    return posting.is_overdue ? (struct response){STATUS_UNAVAILABLE, "rounds have stopped\n"}
                              : (struct response){STATUS_OK, "ok\n"};
}

uint64_t scrapes_values_served(struct scrapes *scrapes)
{
    return scrapes->values_served;
}
