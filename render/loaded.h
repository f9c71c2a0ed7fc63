// A scenario that lives as long as anything uses it. Only the window's thread counts users.
#ifndef SORTIE_RENDER_LOADED_H
#define SORTIE_RENDER_LOADED_H

#include "study/scenario.h"

typedef struct SortieLoaded {
    SortieScenario scenario;
    int32_t users;
} SortieLoaded;

// The caller is its first user. NULL on failure.
SortieLoaded *sortie_loaded_open(const SortieSource *source, SortieError *error);

// Accepts NULL.
void sortie_loaded_release(SortieLoaded *loaded);

#endif
