// What each UAV does once the packages are settled.
#ifndef SORTIE_PLANNERS_PACKAGES_DESTINATION_H
#define SORTIE_PLANNERS_PACKAGES_DESTINATION_H

#include "planners/packages/assigner.h"
#include "planners/plan.h"

// Where a UAV is bound, and when it sets out.
typedef struct Destination {
    const Raid *raid; // NULL if it has no package
    int32_t to;       // a node or a kind of base; its own node if it stays
    int32_t leave;
    Routing routing;
} Destination;

Destination sortie_destination_of(Assigner *assigner, int32_t uav);
Destination sortie_destination_home(Assigner *assigner, int32_t uav, Position from);

// The node after `from` on the way to a destination, or `from` if that is reached.
int32_t sortie_destination_next(Assigner *assigner, int32_t uav, int32_t from,
                                const Destination *destination);

// plan.c. The packages that are formed by now, each with its tries and the flight home.
bool sortie_packages_plan(SortiePilot *pilot, SortieDecision *decision, SortiePlan *plan);

// variants.c
bool sortie_packages_vary(SortiePilot *pilot, SortieDecision *decision, int32_t variant,
                          SortieText *name);

#endif
