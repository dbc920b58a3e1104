#include "sources/dotnet/target.h"

#include "sources/dotnet/application.h"

#include <stdlib.h>

enum { ANSWER_MS = 2000, MAX_COMMAND_LINE = 128 << 10 };

static void set_name(struct dotnet_target *self, struct text name)
{
    if (name.size > 0)
        snprintf(self->name, sizeof self->name, "%.*s", TEXT_ARGS(name));
}

struct dotnet_target *dotnet_target_new(struct drainer *drainer, struct dotnet_process *process)
{
    struct dotnet_target *self = calloc(1, sizeof *self);
    struct buffer line = {.limit = MAX_COMMAND_LINE};

    if (!self) {
        dotnet_process_close(process);
        return NULL;
    }
    *self = (struct dotnet_target){{{drainer, process}}, .name = "dotnet"};
    for (size_t i = 0; i < DOTNET_SESSIONS; i++)
        self->sessions[i] = (struct dotnet_session){&self->port, i};
    dotnet_process_add_command_line(process, &line);
    set_name(self, dotnet_name_from_command_line(buffer_text(&line)));
    buffer_release(&line);
    return self;
}

void dotnet_target_free(struct dotnet_target *target)
{
    if (!target)
        return;
    dotnet_target_wish_nothing(target);
    dotnet_process_close(target->port.line.process);
    free(target);
}

bool dotnet_target_is_settled(const struct dotnet_target *target)
{
    return target->reach == DOTNET_REACHED || target->backoff.failures > 0;
}

bool dotnet_target_is_busy(const struct dotnet_target *target)
{
    bool is_busy = target->question != NULL;

    for (size_t i = 0; i < DOTNET_SESSIONS; i++)
        is_busy |= target->sessions[i].state != DOTNET_IDLE;
    return is_busy;
}

bool dotnet_target_has_work(const struct dotnet_target *target, uint64_t now_ms)
{
    bool has_work = target->reach == DOTNET_ASKING && !target->question;

    for (size_t i = 0; target->reach == DOTNET_REACHED && i < DOTNET_SESSIONS; i++)
        has_work |= dotnet_session_has_work(&target->sessions[i], now_ms);
    return has_work;
}

void dotnet_target_give_up(struct dotnet_target *target, const struct error *cause)
{
    target->reach = DOTNET_UNREACHABLE;
    target->trouble = *cause;
    dotnet_back_off(&target->backoff, drainer_now_ms());
}

void dotnet_target_wish_nothing(struct dotnet_target *target)
{
    for (size_t i = 0; i < DOTNET_SESSIONS; i++)
        dotnet_wish_release(&target->sessions[i].wish);
}

unsigned dotnet_target_major_version(const struct dotnet_target *target)
{
    struct text version = text_from(target->version);
    uint64_t major;

    return text_to_u64(text_head(version, text_find(version, '.')), &major) ? (unsigned)major : 0;
}

static void take_answer(struct dotnet_target *self, struct cursor *body)
{
    struct buffer assembly = {.limit = 2 * DOTNET_IPC_MAX_SIZE}, version = assembly;

    dotnet_ipc_read_who(body, &assembly, &version);
    set_name(self, buffer_text(&assembly));

    struct text number = text_head(buffer_text(&version), text_find(buffer_text(&version), '+'));
    snprintf(self->version, sizeof self->version, "%.*s", TEXT_ARGS(number));
    buffer_release(&assembly);
    buffer_release(&version);
}

static void ask_who(struct dotnet_target *self, struct drainer_turn *turn)
{
    struct cursor body;
    struct error err;

    if (!self->question) {
        const struct exchange_setup setup = {&self->port.line, turn->now_ms + ANSWER_MS};
        struct buffer request = {.limit = DOTNET_IPC_MAX_SIZE};

        dotnet_ipc_ask_who(&request);
        self->question = exchange_new(&setup, &request);
    }

    enum exchange_state state = exchange_step(self->question, turn, &body, &err);
    if (state == EXCHANGE_WAITING) {
        turn->is_busy = true;
        return;
    }
    if (state == EXCHANGE_GRANTED)
        take_answer(self, &body);
    if (state == EXCHANGE_FAILED || state == EXCHANGE_LATE)
        dotnet_target_give_up(self, &err);
    else
        self->reach = DOTNET_REACHED;
    exchange_close(self->question);
    self->question = NULL;
}

void dotnet_target_step(struct dotnet_target *target, struct drainer_turn *turn)
{
    if (target->reach == DOTNET_ASKING)
        ask_who(target, turn);
    for (size_t i = 0; target->reach == DOTNET_REACHED && i < DOTNET_SESSIONS; i++)
        dotnet_session_step(&target->sessions[i], turn);
}

void dotnet_target_drop(struct dotnet_target *target)
{
    exchange_close(target->question);
    target->question = NULL;
    for (size_t i = 0; i < DOTNET_SESSIONS; i++)
        dotnet_session_drop(&target->sessions[i]);
}
