#include "os/pipe.h"

#include <poll.h>

bool pipe_wait(int descriptor, unsigned wait_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN}, 1, (int)wait_ms) > 0;
}
