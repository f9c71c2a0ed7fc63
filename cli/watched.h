// What `view` and `draw` share: the scenario comes from a file, or from a trace.
#ifndef SORTIE_CLI_WATCHED_H
#define SORTIE_CLI_WATCHED_H

#include "cli/cli.h"

typedef struct CliWatched {
    SortieSource source;
    const char *flown_by; // the planner that a trace names
} CliWatched;

// Takes the scenario from the first argument, or from `trace` if that is not NULL. What it points
// to lives in the command's arena.
bool cli_watched(Cli *cli, const char *trace, const char *planner, CliWatched *watched);

#endif
