#include "sinks/print/layout.h"

#include "base/number.h"
#include "sinks/print/ranking.h"

#include <errno.h>
#include <stdlib.h>

enum { SPILL_BYTES = 32 << 10, MAX_PAGE_BYTES = 1 << 20 };

const char *const print_format_names[] = {"table", "csv", "tsv", "json", NULL};

static const struct layout *const layouts[] = {
    [PRINT_TABLE] = &table_layout,
    [PRINT_CSV] = &perfmon_layout,
    [PRINT_TSV] = &perfmon_layout,
    [PRINT_JSON] = &json_layout,
};

struct top {
    struct ranking ranking;
    struct sample samples[];
};

struct printer {
    const struct layout *layout;
    struct page page;
    struct top *top; /* NULL for all */
    max_align_t state[];
};

void page_fail(struct page *page, const struct error *cause)
{
    if (!page->has_failed)
        page->failure = *cause;
    page->has_failed = true;
}

bool print_text(const struct buffer *text, struct error *err)
{
    if (text->failed)
        return error_no_memory(err);
    return text->size == 0 ||
           (fwrite(text->data, text->size, 1, stdout) == 1 && fflush(stdout) == 0) ||
           error_errno(err, errno ? errno : EIO, "cannot write to standard output");
}

static bool write_text(struct page *page, struct error *err)
{
    if (!page->file)
        return print_text(&page->text, err);
    return page->text.failed ? error_no_memory(err)
                             : new_file_write(page->file, buffer_text(&page->text), err);
}

static void write_out(struct page *page)
{
    page->has_failed = page->has_failed || !write_text(page, &page->failure);
    buffer_truncate(&page->text, 0);
}

static bool check(const struct page *page, struct error *err)
{
    if (page->has_failed)
        *err = page->failure;
    return !page->has_failed;
}

void page_spill(struct page *page)
{
    if (page->text.size >= SPILL_BYTES)
        write_out(page);
}

bool page_shows(const struct page *page, const struct sample *sample)
{
    return sample_has_value(sample) || page->options.has_raw;
}

const struct counter_type *sample_type(const struct sample *sample)
{
    return counter_type_find(sample->series->counter->type);
}

void sample_add_raw(struct buffer *buffer, const struct sample *sample)
{
    enum formula formula = sample_type(sample)->formula;

    if (counter_type_is_real(sample_type(sample)) && isfinite(cell_real(sample->raw)))
        number_add_exact(buffer, cell_real(sample->raw));
    else if (counter_type_is_real(sample_type(sample)))
        buffer_add_string(buffer, "null");
    else if (formula == FORMULA_VALUE)
        number_add_i64(buffer, (int64_t)sample->raw.value);
    else
        number_add_u64(buffer, sample->raw.value);
}

static void close_printer(void *sink)
{
    struct printer *printer = sink;

    if (printer->layout->release)
        printer->layout->release(printer->state);
    new_file_close(printer->page.file);
    buffer_release(&printer->page.text);
    free(printer->top);
    free(printer);
}

static bool open_top(struct printer *printer, size_t limit, struct error *err)
{
    if (!(printer->top = calloc(1, sizeof *printer->top + limit * sizeof(struct sample))))
        return error_no_memory(err);
    printer->top->ranking.limit = limit;
    return true;
}

static void *open_printer(const void *options, const struct sink_context *context,
                          struct error *err)
{
    const struct print_options *wanted = options;
    const struct layout *layout = layouts[wanted->format];
    struct printer *printer = calloc(1, sizeof *printer + layout->state_size);

    if (!printer) {
        error_no_memory(err);
        return NULL;
    }
    printer->layout = layout;
    printer->page = (struct page){*wanted, context->log, {.limit = MAX_PAGE_BYTES}};
    if ((wanted->top > 0 && !open_top(printer, wanted->top, err)) ||
        (wanted->path &&
         !(printer->page.file = new_file_open(wanted->path, wanted->may_replace, err)))) {
        close_printer(printer);
        return NULL;
    }
    return printer;
}

static struct round top_of(struct top *top, const struct round *round)
{
    top->ranking.count = 0;
    for (size_t i = 0; i < round->sample_count; i++) {
        if (!series_is_total(round->samples[i].series))
            ranking_offer(&top->ranking, round->samples[i].value, i);
    }
    for (size_t i = 0; i < top->ranking.count; i++)
        top->samples[i] = round->samples[top->ranking.ranks[i].item];
    return (struct round){round->time_ns, top->samples, top->ranking.count, round->due};
}

static bool print_round(void *sink, const struct round *round, struct error *err)
{
    struct printer *printer = sink;
    const struct round shown = printer->top ? top_of(printer->top, round) : *round;

    printer->layout->add_round(printer->state, &shown, &printer->page);
    if (printer->page.file)
        page_spill(&printer->page);
    else
        write_out(&printer->page);
    return check(&printer->page, err);
}

static bool finish_printer(void *sink, struct error *err)
{
    struct printer *printer = sink;
    struct page *page = &printer->page;

    write_out(page);
    if (printer->layout->finish && !page->has_failed)
        printer->layout->finish(printer->state, page);
    write_out(page);
    return check(page, err) && (!page->file || new_file_put_in_place(page->file, err));
}

struct sink_plan print_plan(const struct print_options *options)
{
    static const struct sink_class printer = {open_printer, print_round, NULL, close_printer,
                                              .finish = finish_printer};

    return (struct sink_plan){&printer, options, options->path ? options->path : "standard output"};
}
