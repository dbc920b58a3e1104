/* What Windows knows the service by. */
#pragma once
#include "os/windows/win32.h"

/* Also its source in the event log. */
#define SERVICE_NAME L"tacho"
/* NT SERVICE\tacho. Windows derives it from the name alone, as `sc showsid tacho` shows, so it can
 * be granted rights before the service exists. */
#define SERVICE_SID "S-1-5-80-1301558437-200049864-1437245253-1698538503-608101053"

/* On failure NULL, and GetLastError says why. */
SC_HANDLE service_open_handle(DWORD access);
/* Accepts NULL, and leaves the last error as it was. */
void service_close_handle(SC_HANDLE handle);
