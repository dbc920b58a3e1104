#include "sources/dotnet/application.h"

#define BYTES_PER_MB 1e6
#define MAX_MB 1e12

void dotnet_application_release(struct dotnet_application *self)
{
    dotnet_allocations_release(&self->allocations);
    dotnet_metrics_release(&self->metrics);
    nettrace_fields_release(&self->fields);
}

static void take_runtime_event(struct dotnet_application *self, const struct nettrace_event *event)
{
    const struct nettrace_fields *fields = &self->fields;

    /* A profiler's suspensions do not show that collections are told too. */
    self->is_collector_watched |=
        event->kind->id != DOTNET_SUSPEND_BEGIN && event->kind->id != DOTNET_RESTART_END;
    if (event->kind->id != DOTNET_ALLOCATION_TICK) {
        dotnet_collector_take(&self->collector, event, fields);
        return;
    }

    struct value bytes = nettrace_fields_find(fields, "AllocationAmount64");
    if (bytes.type == VALUE_LONG)
        dotnet_allocations_add(&self->allocations, nettrace_fields_text(fields, "TypeName"),
                               (uint64_t)bytes.integer);
}

static void take_counter(struct dotnet_application *self, struct text source)
{
    dotnet_take_event_counter(&self->metrics, source, &self->fields);
    if (!text_is(source, DOTNET_RUNTIME_SOURCE) ||
        !text_is(nettrace_fields_text(&self->fields, "Name"), "gc-heap-size"))
        return;

    double megabytes = nettrace_fields_number(&self->fields, "Mean");
    if (megabytes >= 0 && megabytes < MAX_MB)
        self->total_memory =
            (struct cell){(uint64_t)(megabytes * BYTES_PER_MB + 0.5), .is_present = true};
}

void dotnet_application_take(struct dotnet_application *self, const struct nettrace_event *event)
{
    const struct nettrace_kind *kind = event->kind;
    bool is_of_collector = kind->is_of_runtime && kind->id <= DOTNET_ALLOCATION_TICK;
    bool is_counter = text_is(kind->name, "EventCounters");

    if (!is_of_collector && !is_counter && !text_is(kind->provider, DOTNET_METRICS_PROVIDER))
        return;
    nettrace_fields_decode(&self->fields, kind, event->payload);
    if (is_of_collector)
        take_runtime_event(self, event);
    else if (is_counter)
        take_counter(self, kind->provider);
    else
        dotnet_take_meter_event(&self->meters, &self->metrics, &self->collector, kind->id,
                                &self->fields);
}

void dotnet_application_forget_memory(struct dotnet_application *self)
{
    self->total_memory.is_present = false;
}

void dotnet_application_fill(struct dotnet_application *self, const struct dotnet_owner *owner,
                             int64_t now_ns)
{
    struct frame *frame = dotnet_catalog_frame(self->metrics.catalog, DOTNET_GC);

    if (frame) {
        size_t row = dotnet_add_row(frame, owner, (struct text){0}, 0, (struct text){0});

        if (self->is_collector_watched)
            dotnet_collector_fill(&self->collector, frame, row);
        frame_set_cell(frame, row, DOTNET_TOTAL_MEMORY, self->total_memory);
    }
    if ((frame = dotnet_catalog_frame(self->metrics.catalog, DOTNET_ALLOCATIONS)))
        dotnet_allocations_fill(&self->allocations, owner, frame);
    dotnet_metrics_fill(&self->metrics, owner, now_ns);
}

/* Takes the next word, which is in quotes if it holds a space, and gives the name of its file. */
static bool next_file_name(struct text *rest, struct text *name)
{
    *rest = text_trim(*rest);
    if (!(text_strip_prefix(rest, "\"") ? text_next_part(rest, '"', name)
                                        : text_next_word(rest, name)))
        return false;
    for (size_t i = name->size; i-- > 0;) {
        if (name->data[i] == '/' || name->data[i] == '\\') {
            *name = text_skip(*name, i + 1);
            break;
        }
    }
    return true;
}

/* The first assembly on the line, or else its program. */
struct text dotnet_name_from_command_line(struct text line)
{
    struct text found = {0};

    for (struct text name; next_file_name(&line, &name);) {
        if (text_matches(name, TEXT_OF("*.dll")))
            return text_head(name, text_find_last(name, '.'));
        if (found.size == 0 || text_matches(name, TEXT_OF("*.exe")))
            found = name;
    }
    if (text_matches(found, TEXT_OF("*.exe")))
        return text_head(found, text_find_last(found, '.'));
    return found;
}
