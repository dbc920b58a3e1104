#include "query/query.h"

#include "query/program.h"

#include <stdlib.h>

const struct table_def table_defs[TABLE_KINDS] = {
    [TABLE_COUNTERS] = {"counters",
                        COUNTERS_COLUMNS,
                        {
                            [COUNTERS_TIMESTAMP] = {"timestamp", VALUE_DATETIME},
                            [COUNTERS_HOST] = {"host", VALUE_STRING},
                            [COUNTERS_OBJECT] = {"object", VALUE_STRING},
                            [COUNTERS_INSTANCE] = {"instance", VALUE_STRING},
                            [COUNTERS_COUNTER] = {"counter", VALUE_STRING},
                            [COUNTERS_VALUE] = {"value", VALUE_REAL},
                            [COUNTERS_LABELS] = {"labels", VALUE_LABELS},
                        }},
    [TABLE_CUSTOM_METRICS] = {"customMetrics",
                              METRICS_COLUMNS,
                              {
                                  [METRICS_TIMESTAMP] = {"timestamp", VALUE_DATETIME},
                                  [METRICS_NAME] = {"name", VALUE_STRING},
                                  [METRICS_VALUE] = {"value", VALUE_REAL},
                                  [METRICS_VALUE_SUM] = {"valueSum", VALUE_REAL},
                                  [METRICS_VALUE_COUNT] = {"valueCount", VALUE_LONG},
                                  [METRICS_VALUE_MIN] = {"valueMin", VALUE_REAL},
                                  [METRICS_VALUE_MAX] = {"valueMax", VALUE_REAL},
                                  [METRICS_VALUE_STD_DEV] = {"valueStdDev", VALUE_REAL},
                                  [METRICS_ROLE_NAME] = {"cloud_RoleName", VALUE_STRING},
                                  [METRICS_ROLE_INSTANCE] = {"cloud_RoleInstance", VALUE_STRING},
                                  [METRICS_DIMENSIONS] = {"customDimensions", VALUE_LABELS},
                              }},
    [TABLE_TCP] = {"tcp",
                   TCP_COLUMNS,
                   {
                       [TCP_TIME] = {"timestamp", VALUE_DATETIME},
                       [TCP_DIRECTION] = {"direction", VALUE_STRING},
                       [TCP_SIZE] = {"size", VALUE_LONG},
                       [TCP_REMOTE_ADDR] = {"remote_addr", VALUE_STRING},
                       [TCP_REMOTE_PORT] = {"remote_port", VALUE_LONG},
                       [TCP_LOCAL_PORT] = {"local_port", VALUE_LONG},
                       [TCP_PID] = {"pid", VALUE_LONG},
                       [TCP_PROCESS] = {"process", VALUE_STRING},
                   }},
    [TABLE_EVENTS] = {"events",
                      EVENTS_COLUMNS,
                      {
                          [EVENTS_TIMESTAMP] = {"timestamp", VALUE_DATETIME},
                          [EVENTS_PROVIDER] = {"provider", VALUE_STRING},
                          [EVENTS_ID] = {"id", VALUE_LONG},
                          [EVENTS_NAME] = {"name", VALUE_STRING},
                          [EVENTS_PID] = {"pid", VALUE_LONG},
                      }},
};

void query_free(struct query *query)
{
    if (!query)
        return;
    arena_release(&query->arena);
    free(query);
}

const struct scan *query_scan(const struct query *query)
{
    return &query->scan;
}

const struct query_result *query_result(const struct query *query)
{
    return &query->result;
}

const char *query_table_name(enum table_kind table)
{
    return table_defs[table].name;
}

const char *query_type_name(enum value_type type)
{
    static const char *const names[] = {
        [TYPE_DYNAMIC] = "dynamic", [VALUE_BOOL] = "bool",         [VALUE_LONG] = "long",
        [VALUE_REAL] = "real",      [VALUE_DATETIME] = "datetime", [VALUE_TIMESPAN] = "timespan",
        [VALUE_STRING] = "string",  [VALUE_LABELS] = "dynamic",
    };

    return names[type];
}

const char *query_chart_name(enum chart_kind kind)
{
    static const char *const names[] = {
        [CHART_NONE] = "table",     [CHART_TIME] = "timechart", [CHART_LINE] = "linechart",
        [CHART_AREA] = "areachart", [CHART_BAR] = "barchart",   [CHART_COLUMN] = "columnchart",
    };

    return names[kind];
}
