// What both the viewer and the editor do about files.
#ifndef SORTIE_RENDER_FILES_H
#define SORTIE_RENDER_FILES_H

#include "engine/text.h"

bool sortie_same_contents(const SortieText *first, const SortieText *second);

// The first of "stem-1.ending", "stem-2.ending", ... that is not taken in the current folder.
typedef struct SortieFileName {
    char text[64];
} SortieFileName;
SortieFileName sortie_unused_name(const char *stem, const char *ending);

// What follows the last slash.
const char *sortie_base_name(const char *path);

#endif
