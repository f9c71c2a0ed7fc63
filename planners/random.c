// Each agent picks uniformly and independently among its legal orders.
#include "engine/planner.h"

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    const SortieChance chance = decision->chance;
    const int32_t *choices = decision->choices;
    int32_t *orders = decision->orders;
    for (int32_t agent = 0, count = pilot->planner->setup.model->agents; agent < count; agent++) {
        orders[agent] = sortie_chance_below(&chance, 0, agent, 0, choices[agent]);
    }
    return true;
}

const SortiePlannerType sortie_planner_random = {
    .part = {.name = "random", .summary = "picks uniformly among the legal orders"},
    .decide = decide,
};
