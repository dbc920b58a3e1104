#include "support/sink_rig.h"

#include "web/errands.h"

#include <stdlib.h>

/* The job does not start before the loop runs, so it is as late as one that was stuck. */
static void ask_and_free(const char *query, enum topic topic, const char *expected)
{
    struct request request = {.body = {.limit = 100}};
    struct json_answer answer = {0};
    struct replay_options *file = malloc(sizeof *file);
    char *texts[] = {text_duplicate(TEXT_OF("a guess\n")), text_duplicate(TEXT_OF("gone.etl")),
                     text_duplicate(TEXT_OF("+02:00"))};
    struct sink_rig rig;

    buffer_add_string(&request.body, query);
    sink_rig_open(&rig);
    *file = REPLAY_OPTIONS(NULL);
    file->zone.name = texts[2];

    struct dialog *dialog = dialog_new(&request, (int)topic);
    struct errands errands = {rig.context.workers};
    errands_ask(&errands, dialog, &(struct about){ABOUT_FILE, "t", .warnings = text_from(texts[0])},
                &(struct archive){.trace = texts[1], .file = file});
    free(file);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);

    RUN_UNTIL(&rig, errands.running[LANE_QUICK] + errands.running[LANE_QUERIES] == 0);
    assert_int_equal(dialog_take(dialog, &answer), DIALOG_ANSWERED);
    assert_contains(buffer_string(&answer.bytes), expected);

    sink_rig_close(&rig);
    dialog_abandon(dialog);
    buffer_release(&answer.bytes);
    buffer_release(&request.body);
}

TEST(an_errand_outlives_all_that_it_was_given)
{
    ask_and_free("", TOPIC_INFO, "a guess");
    ask_and_free("events | count", TOPIC_QUERY, "gone.etl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_errand_outlives_all_that_it_was_given),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
