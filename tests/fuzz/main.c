/* Takes libFuzzer's place in an ordinary build: gives each file that is named to the target. */
#include "harness.h"
#include "os/file.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        struct buffer content = {.limit = 1 << 30};
        struct error err;
        bool is_read = file_read(arguments[i], &content, &err);

        if (is_read)
            fuzz_one(bytes_from_text(buffer_text(&content)));
        buffer_release(&content);
        if (!is_read) {
            fprintf(stderr, "%s\n", err.message);
            return 1;
        }
    }
    return 0;
}
