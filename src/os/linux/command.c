#include "os/linux/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int spawn(const char *const *words, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);

    if (code != 0)
        return code;
    for (int stream = STDOUT_FILENO; code == 0 && stream <= STDERR_FILENO; stream++)
        code = posix_spawn_file_actions_adddup2(&actions, output, stream);
    if (code == 0)
        code = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static void read_to_end(int descriptor, struct buffer *output)
{
    char chunk[256];

    for (ssize_t size; (size = read(descriptor, chunk, sizeof chunk)) > 0;)
        buffer_add(output, (struct text){chunk, (size_t)size});
}

static bool refuse(const char *const *words, struct text output, struct error *err)
{
    struct buffer cause = {.limit = sizeof err->message};

    buffer_add_printable(&cause, text_head(text_trim(output), sizeof err->message / 2), ' ');
    error_format(err, "%s %s failed: %s", words[0], words[1] ? words[1] : "",
                 cause.size > 0 ? buffer_string(&cause) : "it gave no reason");
    buffer_release(&cause);
    return false;
}

bool command_run(const char *const *words, struct buffer *output, struct error *err)
{
    int ends[2], status = 0;
    pid_t child = 0;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, errno, "cannot run %s", words[0]);

    int code = spawn(words, ends[1], &child);
    close(ends[1]);
    read_to_end(ends[0], output);
    close(ends[0]);
    if (code == 0 && waitpid(child, &status, 0) < 0)
        code = errno;
    if (code != 0)
        return error_errno(err, code, "cannot run %s", words[0]);
    return status == 0 || refuse(words, buffer_text(output), err);
}
