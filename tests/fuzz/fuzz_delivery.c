/* What reaches the agent's network side: an HTTP request, whose parts arrive one by one; a spool's
 * file; and Application Insights' reply. */
#include "harness.h"
#include "sinks/appinsights/reply.h"
#include "sinks/delivery/spool_format.h"
#include "web/parameters.h"
#include "web/request.h"

static void read_request(struct bytes input)
{
    enum request_state state = REQUEST_PARTIAL;
    struct api_parameters parameters = {0};
    struct request request = {0};
    struct error err;

    request_begin(&request);
    for (struct bytes part; state == REQUEST_PARTIAL && fuzz_next_part(&input, &part);) {
        if (part.size > 0)
            state = request_read(&request, bytes_as_text(part));
        if (state == REQUEST_WHOLE && request.has_unread_body)
            state = request_continue(&request);
    }
    if (state == REQUEST_WHOLE) {
        int weight = request_weight(&request, "Accept-Encoding", "gzip");

        FUZZ_CHECK(weight >= -1 && weight <= 1000);
        parameters_read(&parameters, request.query, false, &err);
    }
    parameters_release(&parameters);
    request_release(&request);
}

static void read_spool(struct bytes input)
{
    struct cursor file = {bytes_skip(input, SPOOL_HEADER_BYTES)};
    struct spool_record record;

    while (spool_next_record(&file, 0, UINT64_MAX, &record))
        FUZZ_CHECK(record.batch.size + SPOOL_RECORD_OVERHEAD <= input.size);
}

static void judge_reply(struct bytes input)
{
    const struct text posted = TEXT_OF("{\"count\":2}\n{\"a\":1}\n{\"count\":3}\n");
    struct buffer again = {.limit = 1 << 16}, remark = again;
    struct http_reply reply = {.status = 206, .body = {.limit = 1 << 16}};

    buffer_add(&reply.body, bytes_as_text(input));
    appinsights_judge(&(struct hearing){&reply, bytes_from_text(posted), &again, &remark});
    FUZZ_CHECK(again.size <= posted.size);
    buffer_release(&reply.body);
    buffer_release(&again);
    buffer_release(&remark);
}

void fuzz_one(struct bytes input)
{
    if (spool_parse_header(input).version != 0)
        read_spool(input);
    else if (bytes_start_with(input, TEXT_OF("{")))
        judge_reply(input);
    else
        read_request(input);
}
