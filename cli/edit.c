#include "cli/watched.h"
#include "render/needs.h"

typedef struct Settings {
    const char *planner;
    int64_t width, height;
    double scale;
} Settings;

static const SortieOption options[] = {
    {"planner", SORTIE_STRING, offsetof(Settings, planner),
     .help = "as in run: it plans the routes that are shown, and flies"},
    CLI_WINDOW_OPTIONS,
    {0},
};

#if SORTIE_SDL
#include "render/edit/editor.h"
#include "render/window/window.h"

#include <signal.h>
#include <stdlib.h>

static SortieEditor *open_editor;

// When the display goes away, as it does when an ssh connection drops, Xlib calls exit.
static void rescue_at_exit(void) {
    SortieError error = {0};
    if (open_editor) {
        sortie_editor_rescue(open_editor, &error);
    }
    if (error.count > 0) {
        cli_note("sortie: %s", sortie_error_text(&error));
    }
    sortie_error_clear(&error);
}

// The editor and its flights take turns in the window.
static bool show(Cli *cli, SortieWindow *window, SortieEditor *editor) {
    SortieScreen *screen = sortie_editor_screen(editor);
    while (sortie_window_run(window, screen, &cli->control, &cli->error)) {
        SortieViewer *flight = sortie_editor_take_flight(editor);
        if (!flight) {
            return true;
        }
        bool flown =
            sortie_window_run(window, sortie_viewer_screen(flight), &cli->control, &cli->error);
        bool closed = sortie_viewer_closed(flight);
        sortie_viewer_free(flight);
        if (!flown) {
            break;
        }
        if (closed) {
            screen->input(screen, &(SortieInput){.type = SORTIE_INPUT_CLOSE});
            if (screen->done) {
                return true;
            }
        }
    }
    sortie_editor_rescue(editor, &cli->error);
    return false;
}

static bool run_command(Cli *cli, const void *given) {
    const Settings *settings = given;
    SortieEditOptions edit = {cli->arguments.count > 0 ? cli->arguments.items[0] : NULL,
                              settings->planner, cli->seed, cli->control};
    SortieEditor *editor = sortie_editor_create(&edit, &cli->error);
    if (!editor) {
        return false;
    }
    SortieWindow *window = sortie_window_open((int32_t)settings->width, (int32_t)settings->height,
                                              settings->scale, &cli->error);
    signal(SIGHUP, SIG_IGN); // closing the terminal must not take unsaved work with it
    atexit(rescue_at_exit);
    open_editor = editor;
    bool shown = window && show(cli, window, editor);
    open_editor = NULL;
    sortie_window_close(window);
    sortie_editor_free(editor);
    return shown;
}
#else
static bool run_command(Cli *cli, const void *given) {
    (void)given;
    return sortie_needs_sdl("edit", &cli->error);
}
#endif

const CliCommand cli_edit = {
    .part = {"edit", "draw a mission in a window, or change one", NULL, options, sizeof(Settings)},
    .usage = "[FILE] [options]",
    .max_arguments = 1,
    .draws = true,
    .shared = CLI_SEED | CLI_THREADS | CLI_MEMORY,
    .run = run_command,
};
