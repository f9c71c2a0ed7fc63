// A scenario that lives as long as anything uses it. Only the window's thread counts users.
#ifndef SORTIE_RENDER_UI_SHARED_SCENARIO_H
#define SORTIE_RENDER_UI_SHARED_SCENARIO_H

#include "study/scenario.h"

typedef struct SortieSharedScenario {
    SortieScenario scenario;
    int32_t users;
} SortieSharedScenario;

// The caller is its first user. NULL on failure.
SortieSharedScenario *sortie_shared_scenario_open(const SortieSource *source, SortieError *error);

// Accepts NULL.
void sortie_shared_scenario_release(SortieSharedScenario *shared);

#endif
