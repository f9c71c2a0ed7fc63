#include "study/compare.h"
#include "cli/cli.h"

typedef struct Settings {
    SortieStrings planners, learners;
    int64_t episodes, steps, runs;
    int32_t optimum;
} Settings;

static const SortieOption options[] = {
    {"planner", SORTIE_STRINGS, offsetof(Settings, planners),
     .help = "NAME:option=value,...; once for each row. Differences are from the first"},
    {"learner", SORTIE_STRINGS, offsetof(Settings, learners),
     .help = "NAME:option=value,...; once for each row, after the planners"},
    {"episodes", SORTIE_INTEGER, offsetof(Settings, episodes), "1000",
     "episodes that each row flies", .min = 1, .max = 1e15},
    {"steps", SORTIE_INTEGER, offsetof(Settings, steps), "100000", "training steps of each run",
     .min = 1, .max = 1e15},
    {"runs", SORTIE_INTEGER, offsetof(Settings, runs), "10",
     "training runs of each learner, which share the episodes out", .min = 1, .max = 1e6},
    {"optimum", SORTIE_CHOICE, offsetof(Settings, optimum), "quick",
     "when to solve for the optimum; quick means if it takes seconds",
     .choices = "quick|always|never"},
    {0},
};

static void print(Cli *cli, const SortieComparing *comparing, const SortieComparison *comparison,
                  double seconds) {
    if (!cli->json) {
        sortie_comparison_text(&cli->out, comparing, comparison);
        return;
    }
    SortieWriter out = {.text = &cli->out};
    sortie_write_object(&out, NULL, SORTIE_BLOCK);
    sortie_comparison_json(&out, comparing, comparison);
    sortie_write_number(&out, "seconds", seconds);
    sortie_write_end(&out);
}

static bool compare_command(Cli *cli, const void *given) {
    const Settings *settings = given;
    if (settings->planners.count + settings->learners.count == 0) {
        return sortie_fail(&cli->error, SORTIE_BAD_INPUT,
                           "name what to compare, as in: --planner cbba --planner rollout "
                           "--learner icca");
    }
    for (int32_t i = 0; i < settings->planners.count; i++) {
        cli_protect_spec(cli, settings->planners.items[i]);
    }
    for (int32_t i = 0; i < settings->learners.count; i++) {
        cli_protect_spec(cli, settings->learners.items[i]);
    }
    if (!cli_load(cli, cli->arguments.items[0])) {
        return false;
    }
    SortieComparing comparing = {.world = cli->scenario.world,
                                 .setup = cli->setup,
                                 .planners = settings->planners,
                                 .learners = settings->learners,
                                 .episodes = settings->episodes,
                                 .steps = settings->steps,
                                 .runs = settings->runs,
                                 .optimum = (SortieOptimumWanted)settings->optimum};
    double began = sortie_seconds();
    SortieComparison comparison;
    if (!sortie_compare(&comparing, &comparison, &cli->arena, &cli->error)) {
        return false;
    }
    print(cli, &comparing, &comparison, sortie_seconds() - began);
    return true;
}

const CliCommand cli_compare = {
    .part = {"compare", "fly planners and learners on the same episodes, beside the optimum", NULL,
             options, sizeof(Settings)},
    .usage = "FILE --planner P... --learner L... [options]",
    .min_arguments = 1,
    .max_arguments = 1,
    .shared = CLI_SIMULATES,
    .run = compare_command,
};
