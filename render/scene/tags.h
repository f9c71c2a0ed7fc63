// Puts text beside symbols, in the first free place, and leaves out what has none. So the order of
// the calls is the order of importance.
#ifndef SORTIE_RENDER_SCENE_TAGS_H
#define SORTIE_RENDER_SCENE_TAGS_H

#include "render/paint.h"

typedef struct SortieTags {
    cairo_t *cr;
    SortieBox box;
    double size; // of the text
    int32_t columns, rows;
    uint8_t *cells; // a coarse grid of what covers the box
    bool hovered_shown;
} SortieTags;

typedef struct SortieTag {
    SortiePixel at;
    double radius;
    const char *title;
    const char *detail; // a second line, which is dropped if room is short; may be NULL
    SortieColour colour;
    bool plain;   // a light title
    bool urgent;  // shown even if it must cover something
    bool tied;    // a line leads to it however near it is
    bool above;   // it prefers the top to the bottom
    bool hovered; // its symbol is under the pointer
} SortieTag;

// False if out of memory; close it either way.
bool sortie_tags_open(SortieTags *tags, cairo_t *cr, SortieBox box, double size);
void sortie_tags_close(SortieTags *tags);

// Text never covers a symbol, and covers a line only for want of a better place.
void sortie_tags_avoid_symbol(SortieTags *tags, SortiePixel at, double radius);
void sortie_tags_avoid_line(SortieTags *tags, SortiePixel from, SortiePixel to);

// False if it was left out.
bool sortie_tags_add(SortieTags *tags, const SortieTag *tag);

#endif
