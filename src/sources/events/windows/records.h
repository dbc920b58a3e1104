/* Between Windows' structures and tacho's own. */
#pragma once
#include "formats/etl.h"
#include "os/windows/win32.h"

#include <evntcons.h>

GUID records_to_guid(struct guid guid);
struct guid records_from_guid(const GUID *guid);

/* Each points to the other's bytes. */
struct etl_record records_from_event(const EVENT_RECORD *event);
EVENT_RECORD records_to_event(const struct etl_record *record);
