#include "agent/player.h"

#include "base/calendar.h"
#include "os/signals.h"

bool player_open(struct player *player, const char *path, const struct plan *plan,
                 const struct replay_options *options, struct error *err)
{
    player->selection = plan->selection;
    player->options = *options;
    player->options.synthetic = plan->sources.synthetic;
    player->reading = reading_new(plan->host);
    player->tracker = tracker_new(plan->selection);
    if (!player->reading || !player->tracker)
        return error_no_memory(err);
    return (player->replay = replay_open(path, &player->options, err)) != NULL;
}

void player_close(struct player *player)
{
    tracker_free(player->tracker);
    reading_free(player->reading);
    replay_close(player->replay);
}

static void note_damage(const struct reading *reading, struct damage *damage)
{
    const struct problem *problem;

    for (size_t position = 0; (problem = reading_next_problem(reading, &position));)
        damage_note(damage, problem->subject, problem->cause.message);
    damage->count += reading_problems_left_out(reading);
}

static enum replay_step read_moment(struct player *player, struct damage *damage, struct error *err)
{
    reading_begin(player->reading, (struct question){player->selection, ALL_INTERVALS});

    enum replay_step step = replay_next(player->replay, player->reading, err);
    /* A stop ends a pipe wherever it is, and that is no damage. */
    if (!signals_stop_is_requested())
        note_damage(player->reading, damage);
    player->has_round = step == REPLAY_MOMENT &&
                        reading_question(player->reading).time_ns < player->options.until_ns;
    return step;
}

/* Time can go back in a log of counters: it may be sorted, or joined from several. A pipe may never
 * end, though, and events come in order. */
static bool looks_past_range(const struct player *player)
{
    return input_size(replay_input(player->replay)) > 0 && !replay_holds_events(player->replay) &&
           !signals_stop_is_requested();
}

static void feed_tracker(struct player *player, struct damage *damage)
{
    uint64_t before = tracker_counts(player->tracker).dropped;
    struct error cause;

    tracker_feed(player->tracker, player->reading);
    if (tracker_counts(player->tracker).dropped == before)
        return;
    error_format(&cause, "values at %s are left out, " TRACKER_LIMITS,
                 calendar_rfc3339(reading_question(player->reading).time_ns).string);
    damage_note(damage, input_name(replay_input(player->replay)), cause.message);
}

bool player_advance(struct player *player, struct damage *damage, struct error *err)
{
    enum replay_step step;

    do {
        step = read_moment(player, damage, err);
    } while (step == REPLAY_MOMENT && !player->has_round && looks_past_range(player));
    if (player->has_round) {
        struct recorded recorded = reading_recorded(player->reading);

        tracker_begin(player->tracker, reading_question(player->reading).time_ns);
        tracker_set_due(player->tracker, recorded.due);
        feed_tracker(player, damage);
        player->round = tracker_round(player->tracker);
        player->is_priming = recorded.is_priming;
    }
    return step != REPLAY_FAILED;
}
