/* One file's moments as rounds: selected and cooked, whatever their time. Every call can block. */
#pragma once
#include "agent/plan.h"
#include "base/damage.h"
#include "model/tracker.h"
#include "sources/logs/replay.h"

/* Start one as `{0}`. */
struct player {
    struct replay *replay;
    struct reading *reading;
    struct tracker *tracker;
    bool has_round; /* false after the last, or at the end of the options' range */
    bool is_priming;
    struct round round; /* valid until the player moves on */

    /* Private. */
    struct selection *selection;
    struct replay_options options;
};

/* The plan and the options must outlive it. Close it even after a failure. */
bool player_open(struct player *player, const char *path, const struct plan *plan,
                 const struct replay_options *options, struct error *err);
void player_close(struct player *player);

/* Moves to the next round, or to the first. False if the file cannot be read. */
bool player_advance(struct player *player, struct damage *damage, struct error *err);
