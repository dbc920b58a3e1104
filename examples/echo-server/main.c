/* A TCP echo server that publishes its own counters. docs/instrumenting.md walks through it. */
#include "listener.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* Without counters the server runs all the same: every counting call takes NULL. */
static struct tacho *open_counters(const struct options *options)
{
    if (!options->has_counters) {
        fputs("echo-server: counters are off: --no-counters was given\n", stderr);
        return NULL;
    }

    struct tacho *stats = tacho_open(COUNTERS_OBJECT, options->name, counters, COUNTER_COUNT);
    if (!stats)
        fprintf(stderr, "echo-server: counters are off: %s\n", tacho_last_error());
    return stats;
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    uv_stop(handle->loop);
}

static int serve(const struct options *options)
{
    static struct server server;
    static struct listener listener;
    static uv_signal_t interrupt, terminate;
    uv_loop_t *loop = uv_default_loop();
    int code = loop ? listener_open(&listener, loop, options, &server) : UV_ENOMEM;

    if (code < 0) {
        fprintf(stderr, "echo-server: cannot listen on %s port %u: %s\n", options->address,
                options->port, uv_strerror(code));
        return EXIT_FAILURE;
    }
#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN);
#endif
    uv_signal_init(loop, &interrupt);
    uv_signal_start(&interrupt, on_signal, SIGINT);
    uv_signal_init(loop, &terminate);
    uv_signal_start(&terminate, on_signal, SIGTERM);

    struct tacho *stats = open_counters(options);
    if ((code = server_start(&server, options, stats)) < 0) {
        fprintf(stderr, "echo-server: cannot start: %s\n", uv_strerror(code));
        return EXIT_FAILURE;
    }
    printf("listening on %s port %u\n", options->address, listener.port);
    fflush(stdout);

    uv_run(loop, UV_RUN_DEFAULT);
    server_stop(&server);
    tacho_close(stats); /* last: no thread counts any more */
    return EXIT_SUCCESS;
}

static int report_setup(int result, const char *success)
{
    fprintf(stderr, "echo-server: %s\n", result == 0 ? success : tacho_last_error());
    return result == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int count, char *const *words)
{
    struct options options;

    if (!options_parse(&options, count - 1, words + 1))
        return EXIT_USAGE;
    switch (options.action) {
    case ACTION_INSTALL_COUNTERS:
        return report_setup(tacho_install(COUNTERS_OBJECT, counters, COUNTER_COUNT),
                            "the counters are installed");
    case ACTION_UNINSTALL_COUNTERS:
        return report_setup(tacho_uninstall(COUNTERS_OBJECT), "the counters are uninstalled");
    case ACTION_HELP:
        fputs(options_help, stdout);
        return EXIT_SUCCESS;
    default:
        return serve(&options);
    }
}

#ifdef _WIN32
int wmain(int count, wchar_t **wide_words);

/* libtacho takes UTF-8, and main would get the name in the machine's code page. */
int wmain(int count, wchar_t **wide_words)
{
    enum { MAX_WORDS = 64, MAX_WORD_SIZE = 512 };
    static char texts[MAX_WORDS][MAX_WORD_SIZE];
    char *words[MAX_WORDS];

    for (int i = 0; i < count; i++) {
        if (i == MAX_WORDS ||
            (i > 0 && !WideCharToMultiByte(CP_UTF8, 0, wide_words[i], -1, texts[i], MAX_WORD_SIZE,
                                           NULL, NULL))) {
            fputs("echo-server: the command line is too long\n", stderr);
            return EXIT_USAGE;
        }
        words[i] = texts[i];
    }
    return run(count, words);
}
#else
int main(int count, char **words)
{
    return run(count, words);
}
#endif
