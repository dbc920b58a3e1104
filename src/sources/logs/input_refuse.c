/* Saying what an input is, when it is not what was wanted. */
#include "base/encoding.h"
#include "sources/logs/etl_file.h"
#include "sources/logs/input_state.h"

static bool is_text(struct bytes head)
{
    struct buffer text = {.limit = (size_t)4 * INPUT_HEAD_SIZE};
    struct error ignored;
    bool is_valid = encoding_add_file(&text, bytes_as_text(head), &ignored);

    buffer_release(&text);
    return is_valid;
}

static bool is_spread_json(struct text head)
{
    text_strip_prefix(&head, "\xEF\xBB\xBF");
    text_strip_prefix(&head, "[");
    head = text_trim(head);
    return text_is(text_trim(text_head(head, text_find(head, '\n'))), "{");
}

static const char *describe(struct input *input)
{
    struct bytes head = input_peek(input, INPUT_HEAD_SIZE);
    const char *kind = encoding_binary_kind(bytes_as_text(head));

    if (kind)
        return kind;
    if (head.size == 0)
        return "empty";
    if (etl_is_at(head))
        return etl_file_content(input) == ETL_COUNTER_LOG ? "a PerfMon binary log"
                                                          : "a trace of ETW events";
    if (bytes_start_with(head, TEXT_OF("This is BibTeX")) ||
        bytes_start_with(head, TEXT_OF("This is 8-bit Big BibTeX")) ||
        bytes_start_with(head, TEXT_OF("[0] Config.pm:")))
        return "the log of a bibliography, written by BibTeX or Biber";
    if (bytes_start_with(head, TEXT_OF("\"(PDH-")))
        return "a PerfMon text log";
    if (is_spread_json(bytes_as_text(head)))
        return "JSON with each object spread over lines (`jq -c` joins them)";
    return is_text(head) ? "text" : "binary data of an unknown kind";
}

void input_refuse(struct input *input, const char *wanted, struct error *err)
{
    const char *kind = describe(input);

    if (input_check(input, err))
        error_format(err, "cannot read %s: it is %s, not %s", input->name, kind, wanted);
}
