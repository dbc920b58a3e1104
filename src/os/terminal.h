/* The terminal on standard output, for what draws on it with VT sequences. Loop thread only. */
#pragma once
#include "base/error.h"

#include <uv.h>

struct terminal_traits {
    bool has_utf8;
    bool has_blocks; /* its font can be trusted to have U+2581 to U+2588 */
};

struct terminal_size {
    size_t columns, lines;
};

struct terminal_listener {
    void (*on_change)(void *context); /* the window has another size, or the process goes on */
    void (*on_leave)(void *context);  /* a signal is about to suspend the process or to end it */
    void *context;
};

struct terminal;

/* Whether standard output is a terminal that takes VT sequences. */
bool terminal_can_draw(void);
/* False while a shell has it back: the process is a job in the background. */
bool terminal_is_ours(void);
struct terminal_traits terminal_traits(void);
/* 0 for what the terminal does not tell. */
struct terminal_size terminal_size(void);

/* Makes it take the sequences until it is closed. Without a loop the listener hears nothing. It
 * does not keep the loop running, but run that afterwards to finish closing. */
struct terminal *terminal_open(uv_loop_t *loop, struct terminal_listener listener,
                               struct error *err);
void terminal_close(struct terminal *terminal);
