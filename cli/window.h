// What `view` and `edit` share: the options of a window, and showing one without losing work.
#ifndef SORTIE_CLI_WINDOW_H
#define SORTIE_CLI_WINDOW_H

#include "cli/cli.h"

typedef struct CliWindow {
    int64_t width, height;
    double scale;
} CliWindow;

// The options of a command whose `Settings` has a `CliWindow window`.
// clang-format off
#define CLI_WINDOW_OPTIONS                                                                       \
    {"width", SORTIE_INTEGER, offsetof(Settings, window.width), "1280",                          \
     "of the window, in points", .min = 640, .max = 8192},                                       \
    {"height", SORTIE_INTEGER, offsetof(Settings, window.height), "800",                         \
     "of the window, in points", .min = 480, .max = 8192},                                       \
    {"scale", SORTIE_NUMBER, offsetof(Settings, window.scale), .min = 0.5, .max = 4,             \
     .help = "enlarge everything, as for a projector; by default the display decides"}
// clang-format on

#if SORTIE_SDL
#include "render/window/window.h"

// Shows the screen until the user closes it. If it ends in any other way, its work is rescued.
bool cli_show(Cli *cli, SortieScreen *screen, CliWindow window, SortieFrameTimes *frames);
#endif

#endif
