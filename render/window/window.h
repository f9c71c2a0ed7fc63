// The SDL2 window. It shows one screen at a time, and sleeps while that has nothing to do.
#ifndef SORTIE_RENDER_WINDOW_WINDOW_H
#define SORTIE_RENDER_WINDOW_WINDOW_H

#include "engine/control.h"
#include "render/screen.h"

typedef struct SortieWindow SortieWindow;

// The size is in points. `scale` enlarges everything; NAN or 0 takes it from the display. Without a
// display it fails with a message that points to `draw`.
SortieWindow *sortie_window_open(int32_t width, int32_t height, double scale, SortieError *error);

// For when the program is about to end. Accepts NULL.
void sortie_window_close(SortieWindow *window);

// Shows the screen until it is `done`, which this clears first. Another screen may then be run in
// the same window. False on failure, or if `control` says to stop.
bool sortie_window_run(SortieWindow *window, SortieScreen *screen, const SortieControl *control,
                       SortieError *error);

// Frames drawn so far, and the time that drawing and showing them took.
typedef struct SortieFrameTimes {
    int64_t count;
    double seconds, longest;
    double cpu_seconds; // of this thread; other programs do not add to it
} SortieFrameTimes;
SortieFrameTimes sortie_window_frames(const SortieWindow *window);

#endif
