/* Takes the place of the iterator in a build without eBPF. */
#include "sources/linux/process_iterator.h"

int process_iterator_load(void)
{
    return -1;
}

int process_iterator_start(int iterator)
{
    (void)iterator;
    return -1;
}
