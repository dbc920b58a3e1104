/* Live pictures go to the terminal's alternate screen, where neither a resize nor typing can leave
 * pieces of them behind. The log's lines and the last picture go to the normal one, and stay. */
#include "sinks/screen/screen.h"

#include "sinks/print/print.h"
#include "sinks/screen/picture.h"

#include <stdlib.h>

#define ENTER "\033[?1049h\033[?25l" /* the alternate screen, without a cursor */
#define LEAVE "\033[?25h\033[?1049l"
#define HOME "\033[H"
#define ERASE_RIGHT "\033[K"
#define ERASE_BELOW "\033[J"
/* Where a terminal takes a character for wider than we do, that spoils only its own line. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum {
    STANDARD_ERROR = 2,
    USUAL_COLUMNS = 80,
    USUAL_LINES = 24,
    MAX_LINES = 1000,
    MAX_TEXT_BYTES = 16 << 20,
    MAX_NOTES = 3,
    MAX_NOTE_BYTES = 1100,
};

struct screen {
    struct terminal *terminal;
    struct chronicle chronicle;
    struct ranking ranking;
    struct buffer text;
    bool has_rounds;
    bool is_entered;

    struct log *log; /* NULL if its lines do not come to a terminal */
    struct log former_log;
    char notes[MAX_NOTES][MAX_NOTE_BYTES]; /* its latest lines, as a ring */
    size_t note_count;                     /* so far */
};

static bool write_out(struct screen *screen, struct error *err)
{
    bool is_written = print_text(&screen->text, err);

    buffer_truncate(&screen->text, 0);
    return is_written;
}

/* Less the last column, where terminals differ, and the last line, which is the prompt's. */
static struct terminal_size usable_size(void)
{
    struct terminal_size size = terminal_size();

    if (size.columns == 0 || size.lines == 0)
        size = (struct terminal_size){USUAL_COLUMNS, USUAL_LINES};
    size.columns -= size.columns > 1;
    size.lines = size.lines > MAX_LINES ? MAX_LINES : size.lines - (size.lines > 1);
    return size;
}

static void add_picture(struct screen *screen, size_t note_count)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *notes[MAX_NOTES];
    const struct picture picture = {
        .chronicle = &screen->chronicle,
        .ranking = screen->ranking.limit > 0 ? &screen->ranking : NULL,
        .size = usable_size(),
        .traits = terminal_traits(),
        .has_colour = !no_colour || !*no_colour,
        .line_end = ERASE_RIGHT "\r\n",
        .notes = notes,
        .note_count = note_count < MAX_NOTES ? note_count : MAX_NOTES,
    };

    for (size_t i = 0; i < picture.note_count; i++)
        notes[i] = screen->notes[(note_count - picture.note_count + i) % MAX_NOTES];
    buffer_add_string(&screen->text, "\r" WRAP_OFF);
    picture_add(&screen->text, &picture);
    buffer_add_string(&screen->text, WRAP_ON);
}

static bool redraw(struct screen *screen, struct error *err)
{
    if (!screen->has_rounds || screen->chronicle.is_whole_file || !terminal_is_ours())
        return true;
    buffer_add_string(&screen->text, screen->is_entered ? HOME : ENTER HOME);
    add_picture(screen, screen->note_count);
    buffer_add_string(&screen->text, ERASE_BELOW);
    screen->is_entered = true;
    return write_out(screen, err);
}

/* Here and below, a terminal that has gone is for the next round to report, or for main. */
static void leave(struct screen *screen)
{
    struct error ignored;

    if (!screen->is_entered)
        return;
    screen->is_entered = false;
    /* Erased, or after a resize tmux would move pieces of it into its history. */
    buffer_add_string(&screen->text, HOME ERASE_BELOW LEAVE);
    write_out(screen, &ignored);
}

static void leave_last_picture(struct screen *screen)
{
    size_t limit = screen->ranking.limit;
    size_t rows = limit > 0 && limit < screen->chronicle.count ? limit : screen->chronicle.count;
    /* The log's lines are just above, unless the picture pushes them out of sight. */
    bool is_tall = rows + 2 * (size_t)MAX_NOTES > usable_size().lines;
    struct error ignored;

    leave(screen);
    if (rows == 0)
        return;
    add_picture(screen, is_tall ? screen->note_count : 0);
    write_out(screen, &ignored);
}

static void on_change(void *context)
{
    struct error ignored;

    redraw(context, &ignored);
}

static void on_leave(void *context)
{
    struct screen *screen = context;

    if (screen->is_entered)
        leave_last_picture(screen);
}

static void write_line(void *context, enum log_level level, const char *message)
{
    struct screen *screen = context;

    snprintf(screen->notes[screen->note_count++ % MAX_NOTES], MAX_NOTE_BYTES, "%s: %s",
             log_level_names[level], message);
    leave(screen);
    screen->former_log.write(screen->former_log.context, level, message);
    on_change(screen);
}

static void *open_screen(const void *options, const struct sink_context *context, struct error *err)
{
    const struct screen_options *wanted = options;
    struct screen *screen = calloc(1, sizeof *screen);
    const struct terminal_listener listener = {on_change, on_leave, screen};

    if (!screen) {
        error_no_memory(err);
        return NULL;
    }
    if (!(screen->terminal = terminal_open(context->loop, listener, err))) {
        free(screen);
        return NULL;
    }
    screen->chronicle.is_whole_file = wanted->is_whole_file;
    screen->ranking.limit = wanted->top;
    screen->text.limit = MAX_TEXT_BYTES;
    if (uv_guess_handle(STANDARD_ERROR) == UV_TTY) {
        screen->log = context->log;
        screen->former_log = *context->log;
        screen->log->write = write_line;
        screen->log->context = screen;
    }
    return screen;
}

static bool show_round(void *sink, const struct round *round, struct error *err)
{
    struct screen *screen = sink;

    screen->has_rounds = true;
    return chronicle_add_round(&screen->chronicle, round, err) && redraw(screen, err);
}

static void close_screen(void *sink)
{
    struct screen *screen = sink;

    leave_last_picture(screen);
    if (screen->log) {
        screen->log->write = screen->former_log.write;
        screen->log->context = screen->former_log.context;
    }
    terminal_close(screen->terminal);
    chronicle_release(&screen->chronicle);
    buffer_release(&screen->text);
    free(screen);
}

struct sink_plan screen_plan(const struct screen_options *options)
{
    static const struct sink_class screen = {open_screen, show_round, NULL, close_screen};

    return (struct sink_plan){&screen, options, "standard output"};
}
