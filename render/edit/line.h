// A line of text that the user types, in any script.
#ifndef SORTIE_RENDER_EDIT_LINE_H
#define SORTIE_RENDER_EDIT_LINE_H

#include "render/ui/screen.h"

typedef struct SortieLine {
    SortieText text;
    size_t caret;
    bool selected; // all of it, so that typing replaces it
    bool touched;
} SortieLine;

// Starts on what `text` now holds.
void sortie_line_begin(SortieLine *line);

// False for input that is not for a line, such as Enter.
bool sortie_line_input(SortieLine *line, const SortieInput *input);

void sortie_line_draw(cairo_t *cr, const SortieLine *line, SortieBox box, SortieColour outline);

#endif
