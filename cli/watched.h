// What the commands that draw share: a scenario from a file or a trace, and a window's size.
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

// The options of a command whose `Settings` has a `width`, a `height` and a `scale`.
// clang-format off
#define CLI_WINDOW_OPTIONS                                                                       \
    {"width", SORTIE_INTEGER, offsetof(Settings, width), "1280", "of the window, in points",     \
     .min = 640, .max = 8192},                                                                   \
    {"height", SORTIE_INTEGER, offsetof(Settings, height), "800", "of the window, in points",    \
     .min = 480, .max = 8192},                                                                   \
    {"scale", SORTIE_NUMBER, offsetof(Settings, scale), .min = 0.5, .max = 4,                    \
     .help = "enlarge everything, as for a projector; by default the display decides"}
// clang-format on

#endif
