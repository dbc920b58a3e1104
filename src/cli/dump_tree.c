#include "cli/dump_tree.h"

#include "base/calendar.h"
#include "model/counter_type.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_LINE_BYTES = 64 << 10 };

void dump_tree_release(struct dump_tree *tree)
{
    perf_namer_release(&tree->namer);
    buffer_release(&tree->line);
}

static void print_line(struct buffer *line)
{
    puts(buffer_string(line));
    buffer_truncate(line, 0);
}

void dump_tree_block(struct dump_tree *tree, const struct perf_block *block)
{
    struct buffer *line = &tree->line;

    line->limit = MAX_LINE_BYTES;
    perf_namer_begin(&tree->namer, block);
    buffer_add_format(line, "%s \\\\", calendar_rfc3339(block->time_ns).string);
    buffer_add_printable(line, perf_namer_host(&tree->namer), '?');
    buffer_add_format(line,
                      ": bytes %" PRIu32 ", objects %" PRIu32 ", ticks %" PRIu64 " at %" PRIu64
                      "/s, 100 ns clock %" PRIu64,
                      block->size, block->object_count, block->ticks, block->ticks_per_second,
                      block->time_100ns);
    print_line(line);
}

static void add_name(struct dump_tree *tree, const char *indent, uint32_t index)
{
    const char *name = perf_names_name(tree->names, index);

    buffer_add_format(&tree->line, "%s[%" PRIu32 "]%s", indent, index, name ? " " : "");
    buffer_add_printable(&tree->line, text_from(name), '?');
}

static void add_type(struct buffer *line, uint32_t code)
{
    /* Those that have no value of their own. */
    static const struct counter_type others[] = {
        {0x40030401, "PERF_SAMPLE_BASE"},
        {0x40030402, "PERF_AVERAGE_BASE"},
        {0x40030403, "PERF_RAW_BASE"},
        {0x40030500, "PERF_LARGE_RAW_BASE"},
        {0x40030503, "PERF_LARGE_RAW_BASE"},
        {0x42030500, "PERF_COUNTER_MULTI_BASE"},
        {0x00000B00, "PERF_COUNTER_TEXT"},
        {0x40000200, "PERF_COUNTER_NODATA"},
        {0x80000000, "PERF_COUNTER_HISTOGRAM_TYPE"},
    };
    const struct counter_type *type = counter_type_find(code);

    for (size_t i = 0; !type && i < COUNT_OF(others); i++) {
        if (others[i].code == code)
            type = &others[i];
    }
    buffer_add_format(line, " (%s, 0x%08" PRIX32 ")", type ? type->name : "unknown type", code);
}

/* With no instance, only the definitions. */
static void print_counters(struct dump_tree *tree, struct perf_object object,
                           const struct perf_instance *instance)
{
    struct perf_counter counter;

    while (perf_object_next_counter(&object, &counter)) {
        add_name(tree, instance && object.has_instances ? "      " : "    ", counter.name_index);
        add_type(&tree->line, counter.type);
        if (instance && counter.value.size > 0)
            buffer_add_format(&tree->line, " = %" PRIu64,
                              perf_instance_value(instance, counter.value));
        print_line(&tree->line);
    }
}

static void print_instance(struct dump_tree *tree, const struct perf_instance *instance,
                           uint32_t position)
{
    struct perf_instance_name name = perf_namer_name(&tree->namer, instance);
    struct buffer *line = &tree->line;

    buffer_add_format(line, "    instance %" PRIu32 ": ", position);
    buffer_add_printable(line, name.parent, '?');
    buffer_add_string(line, name.parent.size > 0 ? "/" : "");
    buffer_add_printable(line, name.name, '?');
    if (instance->parent_object != 0)
        buffer_add_format(line, " (child of instance %" PRIu32 " of [%" PRIu32 "])",
                          instance->parent_position, instance->parent_object);
    print_line(line);
}

void dump_tree_object(struct dump_tree *tree, struct perf_object object)
{
    struct buffer *line = &tree->line;
    struct perf_instance instance;

    add_name(tree, "  ", object.name_index);
    buffer_add_format(line, ": counters %" PRIu32, object.counter_count);
    if (object.is_metadata)
        buffer_add_string(line, ", definitions only");
    else if (object.has_instances)
        buffer_add_format(line, ", instances %" PRIu32, object.instance_count);
    if (object.code_page != 0)
        buffer_add_format(line, ", code page %" PRIu32, object.code_page);
    if (object.ticks_per_second != 0)
        buffer_add_format(line, ", ticks %" PRIu64 " at %" PRIu64 "/s", object.ticks,
                          object.ticks_per_second);
    print_line(line);

    if (object.instance_count == 0)
        print_counters(tree, object, NULL);
    for (uint32_t position = 0; perf_object_next_instance(&object, &instance); position++) {
        if (object.has_instances)
            print_instance(tree, &instance, position);
        print_counters(tree, object, &instance);
    }
}
