#include "study/plan.h"
#include "cli/cli.h"

typedef struct Settings {
    const char *planner, *out;
} Settings;

static const SortieOption options[] = {
    {"planner", SORTIE_STRING, offsetof(Settings, planner),
     .help = "NAME:option=value,...; by default cbba, or packages where there are weasels"},
    {"out", SORTIE_STRING, offsetof(Settings, out),
     .help = "save the plan here, to be flown with --planner follow:plan=FILE"},
    {0},
};

static bool save(const SortiePlan *plan, const char *path, SortieError *error) {
    SortieText text = {0};
    sortie_plan_write(plan, &text);
    bool saved = sortie_file_write(path, &text, error);
    sortie_text_free(&text);
    return saved;
}

static void print(Cli *cli, const SortiePlan *plan, const SortiePlanner *planner, double seconds) {
    if (!cli->json) {
        sortie_plan_text(&cli->out, plan, planner, seconds);
        return;
    }
    SortieWriter out = {.text = &cli->out};
    sortie_write_object(&out, NULL, SORTIE_BLOCK);
    sortie_plan_json(&out, plan, planner);
    sortie_write_number(&out, "seconds", seconds);
    sortie_write_end(&out);
}

static bool plan_command(Cli *cli, const void *given) {
    const Settings *settings = given;
    cli_protect_spec(cli, settings->planner);
    if (!cli_load(cli, cli->arguments.items[0]) || !cli_claim_output(cli, settings->out)) {
        return false;
    }
    double began = sortie_seconds();
    SortiePlan plan = {0};
    SortiePlanner *planner = sortie_planner_create(&cli->setup, settings->planner, &cli->error);
    bool done = planner && sortie_plan_from_start(&plan, planner, &cli->error);
    double seconds = sortie_seconds() - began;
    done = done && (!settings->out || save(&plan, settings->out, &cli->error));
    if (done) {
        print(cli, &plan, planner, seconds);
    }
    sortie_plan_free(&plan);
    sortie_planner_free(planner);
    return done;
}

const CliCommand cli_plan = {
    .part = {"plan", "show the routes that a planner means to fly from tick 0", NULL, options,
             sizeof(Settings)},
    .usage = "FILE [options]",
    .min_arguments = 1,
    .max_arguments = 1,
    .shared = CLI_SIMULATES,
    .run = plan_command,
};
