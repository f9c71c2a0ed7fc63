// A planner's plan from tick 0, under the names that users see.
#ifndef SORTIE_STUDY_PLAN_H
#define SORTIE_STUDY_PLAN_H

#include "engine/writer.h"
#include "planners/plan.h"

// The plan that episode 0 of the planner's seed starts with. Free it even if this fails.
bool sortie_plan_from_start(SortiePlan *plan, const SortiePlanner *planner, SortieError *error);

// Adds the fields of `plan --json`, all but `seconds`, to an open object.
void sortie_plan_json(SortieWriter *out, const SortiePlan *plan, const SortiePlanner *planner);

// The same as tables.
void sortie_plan_text(SortieText *out, const SortiePlan *plan, const SortiePlanner *planner,
                      double seconds);

#endif
