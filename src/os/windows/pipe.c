#include "os/pipe.h"

#include <uv.h>

/* An anonymous pipe cannot be waited for, only looked at. */
bool pipe_wait(int descriptor, unsigned wait_ms)
{
    enum { STEP_MS = 20 };
    HANDLE handle = uv_get_osfhandle(descriptor);
    DWORD size = 0;

    if (GetFileType(handle) != FILE_TYPE_PIPE)
        return true;
    for (unsigned waited_ms = 0; PeekNamedPipe(handle, NULL, 0, NULL, &size, NULL) && size == 0;
         waited_ms += STEP_MS) {
        if (waited_ms >= wait_ms)
            return false;
        Sleep(STEP_MS);
    }
    return true;
}
