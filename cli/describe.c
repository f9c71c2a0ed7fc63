#include "agents/mission.h"
#include "cli/shell.h"
#include "study/automata.h"

typedef struct Settings {
    bool dot;
} Settings;

static const SortieOption options[] = {
    {"dot", SORTIE_FLAG, offsetof(Settings, dot), .help = "print the automata for Graphviz"},
    {0},
};

static void write_if_given(SortieWriter *out, const char *key, const char *value) {
    if (value) {
        sortie_write_string(out, key, value);
    }
}

static void write_parts(SortieWriter *out, const char *key, const SortiePart *const *parts) {
    sortie_write_list(out, key, SORTIE_BLOCK);
    for (; *parts; parts++) {
        sortie_write_object(out, NULL, SORTIE_BLOCK);
        sortie_write_string(out, "name", (*parts)->name);
        sortie_write_string(out, "summary", (*parts)->summary);
        write_if_given(out, "kind", (*parts)->kind);
        sortie_write_list(out, "options", SORTIE_BLOCK);
        for (const SortieOption *option = (*parts)->options; option && option->name; option++) {
            sortie_write_object(out, NULL, SORTIE_INLINE);
            sortie_write_string(out, "name", option->name);
            write_if_given(out, "default", option->preset);
            write_if_given(out, "choices", option->choices);
            write_if_given(out, "help", option->help);
            sortie_write_end(out);
        }
        sortie_write_end(out);
        sortie_write_end(out);
    }
    sortie_write_end(out);
}

static void describe_catalog(Cli *cli) {
    const SortieCatalog *catalog = sortie_catalog();
    const char *names[] = {"planners", "learners", "methods"};
    const SortiePart *const *lists[] = {catalog->planners, catalog->learners, catalog->methods};
    if (cli->json) {
        SortieWriter out = {.text = &cli->out};
        sortie_write_object(&out, NULL, SORTIE_BLOCK);
        sortie_write_object(&out, "kinds", SORTIE_BLOCK);
        for (const SortieKind *const *kind = catalog->kinds; *kind; kind++) {
            sortie_write_string(&out, (*kind)->name, (*kind)->summary);
        }
        sortie_write_end(&out);
        for (int i = 0; i < SORTIE_COUNT(lists); i++) {
            write_parts(&out, names[i], lists[i]);
        }
        sortie_write_end(&out);
        return;
    }
    sortie_text_printf(&cli->out, "kinds\n");
    for (const SortieKind *const *kind = catalog->kinds; *kind; kind++) {
        sortie_text_printf(&cli->out, "  %s: %s\n", (*kind)->name, (*kind)->summary);
    }
    for (int i = 0; i < SORTIE_COUNT(lists); i++) {
        sortie_text_printf(&cli->out, "\n%s\n", names[i]);
        cli_help_parts(&cli->out, lists[i], "");
    }
}

static void describe_model(Cli *cli, const SortieModel *model) {
    if (cli->json) {
        SortieWriter out = {.text = &cli->out};
        sortie_write_object(&out, NULL, SORTIE_BLOCK);
        sortie_write_string(&out, "scenario", model->name);
        sortie_write_string(&out, "kind", model->kind->name);
        sortie_write_integer(&out, "agents", model->agents);
        sortie_write_integer(&out, "horizon", model->horizon);
        sortie_write_string(&out, "default_planner", model->default_planner);
        sortie_automata_json(&out, model->kind->automata);
        sortie_write_end(&out);
        return;
    }
    sortie_text_printable(&cli->out, *model->name ? model->name : cli->scenario.path);
    sortie_text_printf(&cli->out, ": %s; agents: %d; horizon: %d; default planner: %s\n",
                       model->kind->name, model->agents, model->horizon, model->default_planner);
    if (model->kind->automata) {
        sortie_text_printf(&cli->out, "\n");
        sortie_automata_text(&cli->out, model->kind->automata);
    }
}

static bool describe(Cli *cli, const void *given) {
    const Settings *settings = given;
    if (cli->arguments.count > 0 && !cli_load(cli, cli->arguments.items[0])) {
        return false;
    }
    const SortieModel *model = cli->scenario.world;
    if (settings->dot) {
        const SortieKind *kind = model ? model->kind : &sortie_kind_mission;
        if (!kind->automata) {
            return sortie_fail(&cli->error, SORTIE_BAD_INPUT,
                               "a scenario of kind %s has no automata to draw", kind->name);
        }
        sortie_automata_dot(&cli->out, kind->automata);
    } else if (model) {
        describe_model(cli, model);
    } else {
        describe_catalog(cli);
    }
    return true;
}

const CliCommand cli_describe = {
    .part = {"describe", "list the planners, learners and methods, or a scenario's automata", NULL,
             options, sizeof(Settings)},
    .usage = "[FILE] [--dot]",
    .max_arguments = 1,
    .shared = CLI_JSON | CLI_SET,
    .run = describe,
};
