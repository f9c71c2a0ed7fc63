#include "cli/window.h"

#if SORTIE_SDL
#include <signal.h>
#include <stdlib.h>

static SortieScreen *open_screen;

// When the display goes away, as it does when an ssh connection drops, Xlib calls exit.
static void rescue_at_exit(void) {
    SortieError error = {0};
    if (open_screen) {
        open_screen->rescue(open_screen, &error);
    }
    if (error.count > 0) {
        cli_note("sortie: %s", sortie_error_text(&error));
    }
    sortie_error_clear(&error);
}

bool cli_show(Cli *cli, SortieScreen *screen, CliWindow window, SortieFrameTimes *frames) {
    signal(SIGHUP, SIG_IGN); // closing the terminal must not take unsaved work with it
    atexit(rescue_at_exit);
    open_screen = screen;
    SortieWindowSize size = {(double)window.width, (double)window.height, window.scale};
    bool shown = sortie_window_show(screen, size, &cli->control, frames, &cli->error);
    open_screen = NULL;
    if (!shown) {
        screen->rescue(screen, &cli->error);
    }
    return shown;
}
#endif
