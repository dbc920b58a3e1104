#include "sinks/print/layout.h"

#include "base/number.h"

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

struct printer {
    const struct layout *layout;
    struct page page;
    max_align_t state[];
};

static void write_out(struct page *page)
{
    if (page->text.failed)
        page->error = ENOMEM;
    else if (page->text.size > 0 &&
             (fwrite(page->text.data, page->text.size, 1, stdout) != 1 || fflush(stdout) != 0))
        page->error = errno ? errno : EIO;
    buffer_truncate(&page->text, 0);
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
    else if (formula == FORMULA_VALUE)
        number_add_i64(buffer, (int64_t)sample->raw.value);
    else
        number_add_u64(buffer, sample->raw.value);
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
    return printer;
}

static bool print_round(void *sink, const struct round *round, struct error *err)
{
    struct printer *printer = sink;

    printer->layout->add_round(printer->state, round, &printer->page);
    write_out(&printer->page);
    return printer->page.error == 0 ||
           error_errno(err, printer->page.error, "cannot write to standard output");
}

static void close_printer(void *sink)
{
    struct printer *printer = sink;

    if (printer->layout->release)
        printer->layout->release(printer->state);
    buffer_release(&printer->page.text);
    free(printer);
}

struct sink_plan print_plan(const struct print_options *options)
{
    static const struct sink_class printer = {open_printer, print_round, NULL, close_printer};

    return (struct sink_plan){&printer, options, "standard output"};
}
