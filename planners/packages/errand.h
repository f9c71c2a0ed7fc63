// What each UAV does once the packages are settled.
#ifndef SORTIE_PLANNERS_PACKAGES_ERRAND_H
#define SORTIE_PLANNERS_PACKAGES_ERRAND_H

#include "planners/packages/muster.h"
#include "planners/plan.h"

// Where a UAV is bound, and when it sets out.
typedef struct Errand {
    const Raid *raid; // NULL if it has no package
    int32_t to;       // a node or a kind of base; its own node if it stays
    int32_t leave;
    Manner manner;
} Errand;

Errand sortie_errand_of(Muster *muster, int32_t uav);
Errand sortie_errand_home(Muster *muster, int32_t uav, Position from);

// The node after `from` on an errand, or `from` at its end.
int32_t sortie_errand_next(Muster *muster, int32_t uav, int32_t from, const Errand *errand);

// plan.c. The packages that are formed by now, each with one strike and the flight home.
bool sortie_packages_plan(SortiePilot *pilot, SortieDecision *decision, SortiePlan *plan);

// vary.c
bool sortie_packages_vary(SortiePilot *pilot, SortieDecision *decision, int32_t variant,
                          SortieText *name);

#endif
