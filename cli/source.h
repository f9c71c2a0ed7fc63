// The scenario that `view` or `draw` shows: a file, or the one in a trace.
#ifndef SORTIE_CLI_SOURCE_H
#define SORTIE_CLI_SOURCE_H

#include "cli/cli.h"

typedef struct CliSource {
    SortieSource source;
    const char *flown_by; // the planner that a trace names
} CliSource;

// Takes the scenario from the first argument, or from `trace` if that is not NULL. What it points
// to lives in the command's arena.
bool cli_find_source(Cli *cli, const char *trace, const char *planner, CliSource *found);

#endif
