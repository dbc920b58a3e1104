/* Prints this system's page of the counter reference, from the schemas. See scripts/reference. */
#include "base/text.h"
#include "model/schema.h"

#include <stdio.h>

static void print_object(const struct schema *schema)
{
    printf("\n## %s\n\n%s Paths: `\\%s%s\\COUNTER`.\n\n", schema->name, schema->help, schema->name,
           schema->has_instances ? "(INSTANCE)" : "");
    puts("| Counter | Unit | Type | Means |\n|---|---|---|---|");
    for (size_t i = 0; i < schema->counter_count; i++) {
        const struct counter_def *counter = &schema->counters[i];
        struct text type = text_from(counter_type_find(counter->type)->name);

        text_strip_prefix(&type, "PERF_");
        printf("| `%s` | %s | `%.*s` | %s |\n", counter->name, schema_unit_name(counter),
               TEXT_ARGS(type), counter->help);
    }
}

static void print_objects(const struct schema *const *schemas)
{
    while (schemas && *schemas)
        print_object(*schemas++);
}

static void print_title(const char *title)
{
    printf("# %s\n\n<!-- scripts/reference writes this page from the schemas. -->\n\n", title);
    puts("[Paths and values](counters.md) explains the types.");
}

#ifdef _WIN32
#include "sources/windows/native/provider.h"

int main(void)
{
    print_title("Counter reference: Windows' native objects");
    puts("These are [read through system calls](windows.md#the-native-objects). All of PerfMon's\n"
         "own counters are there too, and `tacho list --describe` shows them. The objects of .NET\n"
         "and of the agent are [those of Linux](counter-reference.md#net-gc).");
    print_objects(native_schemas);
    return 0;
}
#else
#include "agent/health.h"
#include "sources/dotnet/catalog.h"
#include "sources/source.h"

int main(void)
{
    print_title("Counter reference");
    puts("These are the objects of [Linux](linux.md), and then those of [.NET](dotnet.md) and of\n"
         "the agent, which [Windows](counter-reference-windows.md) has too. Queries and\n"
         "applications add [`TCP Peer`](tcp.md) and others; `tacho list --describe` shows all\n"
         "that a machine has.");
    for (const struct source_class *const *source = source_classes; *source; source++)
        print_objects((*source)->schemas);
    for (size_t i = 0; i < DOTNET_OBJECTS; i++)
        print_object(&dotnet_schemas[i]);
    print_objects(health_schemas);
    return 0;
}
#endif
