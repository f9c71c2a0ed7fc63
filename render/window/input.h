// Turns SDL's events into a screen's input.
#ifndef SORTIE_RENDER_WINDOW_INPUT_H
#define SORTIE_RENDER_WINDOW_INPUT_H

#include "render/ui/screen.h"

#include <SDL.h>

// `input` holds the previous input, whose pointer and modifiers carry over. `scale` is SDL's window
// units per point. False for an event that screens do not see.
bool sortie_input_from_sdl(const SDL_Event *event, double scale, SortieInput *input);

#endif
