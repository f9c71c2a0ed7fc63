// How late a UAV may run on a plan, and still get home.
#ifndef SORTIE_PLANNERS_FOLLOW_NEEDS_H
#define SORTIE_PLANNERS_FOLLOW_NEEDS_H

#include "planners/plan.h"

// The endurance (sortie_endurance) that a UAV needs where an order starts and where it ends: the
// quickest flight home, and the reserve for slip. A plan that keeps a smaller reserve even when on
// time has chosen that risk, and needs only its own.
typedef struct Needs {
    int32_t home;         // the ticks of that flight from where it starts
    int32_t start, end;   // at most SORTIE_NEVER
    bool leads_home;      // the leg is part of a quickest flight home, with no more hops
    bool has_flight_home; // false if the plan lands no more, or never turns back
} Needs;

// A list for each UAV, with an entry for each order. NULL if out of memory.
Needs **sortie_plan_needs(const SortiePlan *plan, SortieArena *arena);

#endif
