#include "cli/cli.h"
#include "engine/writer.h"

#include <string.h>

// What checking one file found.
typedef struct Verdict {
    const char *path;
    const char *kind; // NULL if the file is not valid
    SortieError errors;
    SortieText warnings; // a line each
} Verdict;

static Verdict examine(const Cli *cli, const char *path) {
    Verdict verdict = {.path = sortie_file_label(path)};
    SortieSource source = {.path = path, .set = cli->set, .believe = cli->believe};
    SortieScenario scenario;
    if (sortie_scenario_load(&scenario, &source, &verdict.errors)) {
        const SortieKind *kind = scenario.world->kind;
        if (!kind->review || kind->review(scenario.world, &verdict.warnings)) {
            verdict.kind = kind->name;
        } else {
            sortie_out_of_memory(&verdict.errors);
        }
    }
    sortie_scenario_free(&scenario);
    return verdict;
}

// Copies the next line of `*rest` into `line`; false if there is none.
static bool take_line(const char **rest, SortieText *line) {
    size_t length = strcspn(*rest, "\n");
    sortie_text_clear(line);
    sortie_text_append(line, *rest, length);
    *rest += length + ((*rest)[length] == '\n');
    return length > 0;
}

static void write_lines(SortieWriter *out, const char *key, const char *lines) {
    SortieText line = {0};
    sortie_write_list(out, key, SORTIE_BLOCK);
    while (take_line(&lines, &line)) {
        sortie_write_string(out, NULL, sortie_text_string(&line));
    }
    sortie_write_end(out);
    sortie_text_free(&line);
}

static void write_json(SortieWriter *out, const Verdict *verdict) {
    sortie_write_object(out, NULL, SORTIE_BLOCK);
    sortie_write_string(out, "file", verdict->path);
    sortie_write_bool(out, "valid", verdict->kind != NULL);
    if (verdict->kind) {
        sortie_write_string(out, "kind", verdict->kind);
    }
    write_lines(out, "errors", sortie_error_text(&verdict->errors));
    write_lines(out, "warnings", sortie_text_string(&verdict->warnings));
    sortie_write_end(out);
}

static void write_text(SortieText *out, const Verdict *verdict) {
    SortieText line = {0};
    int count = 0;
    for (const char *rest = sortie_text_string(&verdict->warnings); take_line(&rest, &line);
         count++) {
        sortie_text_printable(out, verdict->path);
        sortie_text_printf(out, ": warning: %s\n", sortie_text_string(&line));
    }
    sortie_text_free(&line);
    sortie_text_printable(out, verdict->path);
    sortie_text_printf(out, ": ok, a valid %s", verdict->kind);
    if (count > 0) {
        sortie_text_printf(out, " with %d warning%s", count, count == 1 ? "" : "s");
    }
    sortie_text_printf(out, "\n");
}

static bool check(Cli *cli, const void *settings) {
    (void)settings;
    SortieWriter out = {.text = &cli->out};
    if (cli->json) {
        sortie_write_object(&out, NULL, SORTIE_BLOCK);
        sortie_write_list(&out, "files", SORTIE_BLOCK);
    }
    int32_t count = cli->arguments.count;
    for (int32_t i = 0;
         i < count && sortie_control_continue(&cli->control, "files", i, count, &cli->error); i++) {
        Verdict verdict = examine(cli, cli->arguments.items[i]);
        if (cli->json) {
            write_json(&out, &verdict);
        } else if (verdict.kind) {
            write_text(&cli->out, &verdict);
        }
        sortie_error_move(&cli->error, &verdict.errors);
        sortie_text_free(&verdict.warnings);
    }
    if (cli->json) {
        sortie_write_end(&out);
        sortie_write_bool(&out, "valid", cli->error.count == 0);
        sortie_write_end(&out);
    }
    return cli->error.count == 0;
}

const CliCommand cli_check = {
    .part = {.name = "check",
             .summary = "validate scenarios, and point out what is probably not meant"},
    .usage = "FILE... [options]",
    .min_arguments = 1,
    .max_arguments = INT32_MAX,
    .shared = CLI_JSON | CLI_SET | CLI_BELIEVE,
    .run = check,
};
