/* The names and labels of windows_exporter 0.31. As there, a name that ends in _total is a counter
 * and any other a gauge, unless its row says otherwise. */
#include "sinks/metrics/form.h"

#include <stdio.h>

struct row {
    const char *counter;
    const char *name;
    const char *label_name;
    const char *label_value;
    enum part part;    /* PART_TOTAL stands for the first number, of any type */
    double multiplier; /* 0: whatever gives the base unit */
    enum metric_unit unit;
    bool is_gauge;
};

static const struct row cpu[] = {
    {"% Idle Time", "time_total", "mode", "idle"},
    {"% Idle Time", "logical_processor", .part = PART_INSTANCES},
    {"% Interrupt Time", "time_total", "mode", "interrupt"},
    {"% DPC Time", "time_total", "mode", "dpc"},
    {"% Privileged Time", "time_total", "mode", "privileged"},
    {"% User Time", "time_total", "mode", "user"},
    {"% C1 Time", "cstate_seconds_total", "state", "c1"},
    {"% C2 Time", "cstate_seconds_total", "state", "c2"},
    {"% C3 Time", "cstate_seconds_total", "state", "c3"},
    {"Interrupts/sec", "interrupts_total"},
    {"DPCs Queued/sec", "dpcs_total"},
    {"Clock Interrupts/sec", "clock_interrupts_total"},
    {"Idle Break Events/sec", "idle_break_events_total"},
    {"Parking Status", "parking_status"},
    {"Processor Frequency", "core_frequency_mhz", .multiplier = 1},
    {"% Processor Performance", "processor_performance_total", .multiplier = 1},
    {"% Processor Performance", "processor_mperf_total", .part = PART_BASE},
    {"% Processor Utility", "processor_utility_total", .multiplier = 1},
    {"% Processor Utility", "processor_rtc_total", .part = PART_BASE},
    {"% Privileged Utility", "processor_privileged_utility_total", .multiplier = 1},
    {NULL},
};

static const struct row memory[] = {
    {"Available Bytes", "available_bytes"},
    {"Available Bytes", "physical_free_bytes"},
    {"Total Bytes", "physical_total_bytes"},
    {"Cache Bytes", "cache_bytes"},
    {"Cache Bytes Peak", "cache_bytes_peak"},
    {"Commit Limit", "commit_limit"},
    {"Committed Bytes", "committed_bytes"},
    {"Modified Page List Bytes", "modified_page_list_bytes"},
    {"Free System Page Table Entries", "free_system_page_table_entries"},
    {"Free & Zero Page List Bytes", "free_and_zero_page_list_bytes"},
    {"Pool Nonpaged Bytes", "pool_nonpaged_bytes"},
    {"Pool Paged Bytes", "pool_paged_bytes"},
    {"Pool Paged Resident Bytes", "pool_paged_resident_bytes"},
    {"Pool Nonpaged Allocs", "pool_nonpaged_allocs_total", .is_gauge = true},
    {"Pool Paged Allocs", "pool_paged_allocs_total"},
    {"Standby Cache Core Bytes", "standby_cache_core_bytes"},
    {"Standby Cache Normal Priority Bytes", "standby_cache_normal_priority_bytes"},
    {"Standby Cache Reserve Bytes", "standby_cache_reserve_bytes"},
    {"System Cache Resident Bytes", "system_cache_resident_bytes"},
    {"System Code Resident Bytes", "system_code_resident_bytes"},
    {"System Code Total Bytes", "system_code_total_bytes"},
    {"System Driver Resident Bytes", "system_driver_resident_bytes"},
    {"System Driver Total Bytes", "system_driver_total_bytes"},
    {"Cache Faults/sec", "cache_faults_total"},
    {"Demand Zero Faults/sec", "demand_zero_faults_total"},
    {"Page Faults/sec", "page_faults_total"},
    {"Transition Faults/sec", "transition_faults_total"},
    {"Transition Pages RePurposed/sec", "transition_pages_repurposed_total"},
    {"Write Copies/sec", "write_copies_total"},
    {"Page Reads/sec", "swap_page_reads_total"},
    {"Page Writes/sec", "swap_page_writes_total"},
    {"Pages/sec", "swap_page_operations_total"},
    {"Pages Input/sec", "swap_pages_read_total"},
    {"Pages Output/sec", "swap_pages_written_total"},
    {NULL},
};

static const struct row disk[] = {
    {"Current Disk Queue Length", "requests_queued"},
    {"Disk Read Bytes/sec", "read_bytes_total"},
    {"Disk Write Bytes/sec", "write_bytes_total"},
    {"Disk Reads/sec", "reads_total"},
    {"Disk Writes/sec", "writes_total"},
    {"Split IO/Sec", "split_ios_total"},
    {"% Disk Read Time", "read_seconds_total"},
    {"% Disk Write Time", "write_seconds_total"},
    {"% Idle Time", "idle_seconds_total"},
    {"Avg. Disk sec/Read", "read_latency_seconds_total"},
    {"Avg. Disk sec/Write", "write_latency_seconds_total"},
    {"Avg. Disk sec/Transfer", "read_write_latency_seconds_total"},
    {NULL},
};

static const struct row volume[] = {
    {"Free Megabytes", "free_bytes"},
    {"% Free Space", "size_bytes", .part = PART_BASE, 1 << 20, METRIC_UNIT_BYTES},
    {"Avg. Disk Read Queue Length", "avg_read_requests_queued"},
    {"Avg. Disk Write Queue Length", "avg_write_requests_queued"},
    {NULL},
};

static const struct row net[] = {
    {"Bytes Received/sec", "bytes_received_total"},
    {"Bytes Sent/sec", "bytes_sent_total"},
    {"Bytes Total/sec", "bytes_total"},
    {"Packets Received/sec", "packets_received_total"},
    {"Packets Sent/sec", "packets_sent_total"},
    {"Packets/sec", "packets_total"},
    {"Packets Outbound Discarded", "packets_outbound_discarded_total"},
    {"Packets Outbound Errors", "packets_outbound_errors_total"},
    {"Packets Received Discarded", "packets_received_discarded_total"},
    {"Packets Received Errors", "packets_received_errors_total"},
    {"Packets Received Unknown", "packets_received_unknown_total"},
    {"Output Queue Length", "output_queue_length_packets"},
    {"Current Bandwidth", "current_bandwidth_bytes"},
    {NULL},
};

static const struct row machine[] = {
    {"Context Switches/sec", "context_switches_total"},
    {"Exception Dispatches/sec", "exception_dispatches_total"},
    {"System Calls/sec", "system_calls_total"},
    {"Processor Queue Length", "processor_queue_length"},
    {"Processes", "processes"},
    {"Threads", "threads"},
    {"System Up Time", "boot_time_timestamp", .part = PART_START_TIME},
    {NULL},
};

static const struct row process[] = {
    {"% Privileged Time", "cpu_time_total", "mode", "privileged"},
    {"% User Time", "cpu_time_total", "mode", "user"},
    {"IO Read Bytes/sec", "io_bytes_total", "mode", "read"},
    {"IO Write Bytes/sec", "io_bytes_total", "mode", "write"},
    {"IO Other Bytes/sec", "io_bytes_total", "mode", "other"},
    {"IO Read Operations/sec", "io_operations_total", "mode", "read"},
    {"IO Write Operations/sec", "io_operations_total", "mode", "write"},
    {"IO Other Operations/sec", "io_operations_total", "mode", "other"},
    {"Handle Count", "handles"},
    {"Thread Count", "threads"},
    {"Priority Base", "priority_base"},
    {"Page Faults/sec", "page_faults_total"},
    {"Private Bytes", "private_bytes"},
    {"Virtual Bytes", "virtual_bytes"},
    {"Page File Bytes", "page_file_bytes"},
    {"Pool Paged Bytes", "pool_bytes", "pool", "paged"},
    {"Pool Nonpaged Bytes", "pool_bytes", "pool", "nonpaged"},
    {"Working Set", "working_set_bytes"},
    {"Working Set Peak", "working_set_peak_bytes"},
    {"Working Set - Private", "working_set_private_bytes"},
    {"Elapsed Time", "start_time_seconds_timestamp", .part = PART_START_TIME},
    {NULL},
};

static const struct collector {
    const char *object;
    const char *name;
    enum labelling labelling;
    const struct row *rows;
} collectors[] = {
    {"Processor Information", "cpu", LABELS_CORE, cpu},
    {"Memory", "memory", LABELS_NONE, memory},
    {"LogicalDisk", "logical_disk", LABELS_VOLUME, disk},
    {"LogicalDisk", "logical_disk", LABELS_VOLUME, volume},
    {"PhysicalDisk", "physical_disk", LABELS_DISK, disk},
    {"Network Interface", "net", LABELS_NIC, net},
    {"System", "system", LABELS_NONE, machine},
    {"Process", "process", LABELS_PROCESS, process},
    {"Process V2", "process", LABELS_PROCESS, process},
};

static struct form form_of_row(const struct collector *collector, const struct row *row,
                               const struct counter_def *counter)
{
    static const char *const notes[] = {
        [PART_BASE] = "This is its base.",
        [PART_START_TIME] = "This is the Unix time from which it counts.",
        [PART_INSTANCES] = "This is how many instances have it.",
    };
    bool is_level = !counter_type_is_cumulative(counter_type_find(counter->type));
    struct form form =
        form_of_part(counter, row->part == PART_TOTAL && is_level ? PART_VALUE : row->part);

    snprintf(form.name, sizeof form.name, "windows_%s_%s", collector->name, row->name);
    if (row->multiplier > 0) {
        form.recipe.scale = (struct scale){row->multiplier, 1};
        form.unit = row->unit;
    }
    form.recipe.labelling = row->part == PART_INSTANCES ? LABELS_NONE : collector->labelling;
    form.recipe.label_name = row->label_name;
    form.recipe.label_value = row->label_value;
    form.note = notes[row->part];
    form.is_fixed = true;
    form.is_gauge = row->is_gauge;
    return form;
}

size_t form_windows_exporter(const struct schema *schema, const struct counter_def *counter,
                             struct form forms[FORM_MAX_PARTS])
{
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        if (!text_alike(text_from(schema->name), text_from(collectors[i].object)))
            continue;
        for (const struct row *row = collectors[i].rows; row->counter; row++) {
            if (count < FORM_MAX_PARTS &&
                text_alike(text_from(counter->name), text_from(row->counter)))
                forms[count++] = form_of_row(&collectors[i], row, counter);
        }
    }
    return count;
}
