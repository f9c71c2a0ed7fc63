#include "cli/cli.h"
#include "engine/maker.h"

static const SortiePart *const *importers(void) {
    return sortie_catalog()->importers;
}

static bool import(Cli *cli, const void *settings) {
    (void)settings;
    const SortieImporter *importer = (const SortieImporter *)cli->part;
    const char *path = cli->arguments.items[1];
    SortieWriter out = {.text = &cli->out};
    SortieText content = {0};
    bool done =
        sortie_file_read(path, SORTIE_MAX_FILE_BYTES, &content, &cli->error) &&
        importer->import(cli->part_settings, sortie_file_label(path), &content, &out, &cli->error);
    if (!done) {
        sortie_text_clear(&cli->out);
    }
    sortie_text_free(&content);
    return done;
}

const CliCommand cli_import = {
    .part = {.name = "import", .summary = "write a public benchmark file to stdout as a scenario"},
    .usage = "FORMAT FILE [options]",
    .min_arguments = 2,
    .max_arguments = 2,
    .parts = importers,
    .parts_noun = "format",
    .run = import,
};
