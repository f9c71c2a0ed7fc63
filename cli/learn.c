#include "study/learn.h"
#include "cli/plot.h"
#include "learners/policy.h"
#include "learners/unheeded.h"

#include <stdlib.h>

typedef struct Settings {
    const char *learner, *csv, *out, *plot;
    int64_t steps, runs, episodes, points;
} Settings;

static const SortieOption options[] = {
    {"learner", SORTIE_STRING, offsetof(Settings, learner), "icca",
     .help = "NAME:option=value,..."},
    {"steps", SORTIE_INTEGER, offsetof(Settings, steps), "100000",
     "steps in each run; a step is a tick with an order in it", .max = 1e12},
    {"runs", SORTIE_INTEGER, offsetof(Settings, runs), "1", "independent runs", .min = 1,
     .max = 1e6},
    {"episodes", SORTIE_INTEGER, offsetof(Settings, episodes), "2000",
     "fresh episodes that judge a run's greedy policy at each point of the curve", .min = 1,
     .max = 1e9},
    {"points", SORTIE_INTEGER, offsetof(Settings, points),
     .help = "evenly spaced points of the curve; by default at steps 100, 200, 500, 1000, ...",
     .min = 1, .max = SORTIE_MAX_CURVE_POINTS - 1},
    {"csv", SORTIE_STRING, offsetof(Settings, csv), .help = "write the learning curve here"},
    {"out", SORTIE_STRING, offsetof(Settings, out),
     .help = "save the policy of run 0 here, for --planner policy:file=F"},
    {"plot", SORTIE_STRING, offsetof(Settings, plot),
     .help = "draw the curve, as .png or .svg; steps are on a log axis unless --points is given"},
    {0},
};

// What is kept of the runs as they finish.
typedef struct Kept {
    const Settings *settings;
    SortieWriter *json; // inside `each_run`; NULL without --json
    SortieText estimates, policy;
} Kept;

static bool keep_run(void *context, int64_t run, SortieTraining *training, SortieError *error) {
    Kept *kept = context;
    if (kept->json) {
        sortie_training_json(kept->json, training);
    } else if (run == 0) {
        sortie_training_text(&kept->estimates, training);
    }
    return run > 0 || !kept->settings->out ||
           sortie_policy_write(sortie_training_learner(training), &kept->policy, error);
}

static bool write_files(Cli *cli, const Kept *kept, const SortieLearning *learning) {
    const Settings *settings = kept->settings;
    SortieText curve = {0};
    sortie_learning_csv(&curve, learning);
    bool written =
        (!settings->out || sortie_file_write(settings->out, &kept->policy, &cli->error)) &&
        (!settings->csv || sortie_file_write(settings->csv, &curve, &cli->error));
    sortie_text_free(&curve);
    return written;
}

static bool learn(Cli *cli, const Settings *settings, const SortieLesson *lesson,
                  SortieLearning *learning) {
    SortieText printed = {0};
    SortieWriter json = {.text = &printed};
    Kept kept = {.settings = settings, .json = cli->json ? &json : NULL};
    if (cli->json) {
        sortie_write_object(&json, NULL, SORTIE_BLOCK);
        sortie_write_list(&json, "each_run", SORTIE_BLOCK);
    }
    double began = sortie_seconds();
    bool done = sortie_learn(lesson, settings->runs, learning, keep_run, &kept, &cli->error);
    double seconds = sortie_seconds() - began;
    done = done && write_files(cli, &kept, learning);
    if (done && cli->json) {
        sortie_write_end(&json);
        sortie_learning_json(&json, lesson, learning);
        sortie_write_number(&json, "seconds", seconds);
        sortie_write_end(&json);
    } else if (done) {
        sortie_learning_text(&printed, lesson, learning, seconds);
        sortie_text_printf(&printed, "%s", sortie_text_string(&kept.estimates));
    }
    done =
        done && (!(printed.failed || kept.estimates.failed) || sortie_out_of_memory(&cli->error));
    if (done) {
        sortie_text_append(&cli->out, printed.data, printed.length);
    }
    sortie_text_free(&printed);
    sortie_text_free(&kept.estimates);
    sortie_text_free(&kept.policy);
    return done;
}

void cli_review_learner(const SortieSetup *setup, const char *spec) {
    SortieError warnings = {0};
    sortie_learner_find_unheeded(setup, spec, &warnings);
    cli_note_lines("sortie: warning: ", &warnings);
    sortie_error_clear(&warnings);
}

static bool learn_command(Cli *cli, const void *given) {
    const Settings *settings = given;
    cli_protect_spec(cli, settings->learner);
    if (!cli_load_to_plot(cli, settings->plot) || !cli_claim_output(cli, settings->csv) ||
        !cli_claim_output(cli, settings->out)) {
        return false;
    }
    cli_review_learner(&cli->setup, settings->learner);
    SortieLesson lesson =
        sortie_lesson_defaults(cli->scenario.world, &cli->setup, settings->learner);
    lesson.steps = settings->steps;
    lesson.episodes = settings->episodes;
    lesson.points = settings->points > 0 ? (int32_t)settings->points : 0;
    SortieLearning *learning = sortie_alloc(1, sizeof *learning, &cli->error);
    bool done = learning && learn(cli, settings, &lesson, learning);
    if (done && settings->plot) {
        SortieSeries curve = cli_learning_series(cli, settings->learner, learning);
        done = cli_plot(cli, cli_learning_chart(&curve, 1, learning->runs, lesson.points == 0),
                        settings->plot);
    }
    free(learning);
    return done;
}

const CliCommand cli_learn = {
    .part = {"learn", "train a learner, and show its learning curve", NULL, options,
             sizeof(Settings)},
    .usage = "FILE [options]",
    .min_arguments = 1,
    .max_arguments = 1,
    .shared = CLI_SIMULATES,
    .run = learn_command,
};
