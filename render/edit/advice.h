// `check`'s findings and the planned routes for a draft, worked out on another thread.
#ifndef SORTIE_RENDER_EDIT_ADVICE_H
#define SORTIE_RENDER_EDIT_ADVICE_H

#include "render/view/errand.h"

// The first three are the caller's to fill in, and the rest starts zeroed.
typedef struct SortieAdvice {
    const char *planner; // NULL for the mission's default
    uint64_t seed;
    SortieControl control;

    // Of the version last given to sortie_advice_update; each is NULL until it is known.
    const char *findings; // a line each
    const struct SortiePlan *plan;
    const char *failure; // why there is no plan

    SortieErrand *errand, *retired;
} SortieAdvice;

// Never waits. Returns true if any of the three has changed.
bool sortie_advice_update(SortieAdvice *advice, SortieLoaded *loaded);

// Stops the work and waits for it.
void sortie_advice_close(SortieAdvice *advice);

#endif
