#include "study/sweep/upgrade.h"

#include "agents/mission.h"

#include <math.h>
#include <string.h>

bool sortie_upgrade_knows(const char *version) {
    return strcmp(version, "0.1.0") == 0;
}

static bool is_named(const char *spec, const char *name) {
    return strcspn(spec, ":") == strlen(name) && strncmp(spec, name, strlen(name)) == 0;
}

// CBBA has changed for large auctions, threats, hiding, rearming, and UAVs that need not land. It
// also prices several hops at once, so a fuel cost with a fraction may round a tie the other way.
static bool cbba_is_unchanged(const SortieMission *mission) {
    enum { MOST_PAIRS = 400 };
    bool refuels = false;
    for (int32_t node = 0; node < mission->node_count; node++) {
        refuels |= mission->nodes[node].refuel;
    }
    return (int64_t)mission->uav_count * mission->target_count <= MOST_PAIRS &&
           mission->sam_count == 0 && mission->hiding_target_count == 0 && !refuels &&
           mission->must_land && mission->fuel_cost == floor(mission->fuel_cost);
}

bool sortie_upgrade_keeps(const SortieGrid *grid, int64_t cell) {
    const char *spec = sortie_grid_contender(grid, cell)->name;
    if (spec && !is_named(spec, "cbba")) {
        return is_named(spec, "random") || is_named(spec, "follow");
    }
    SortieScenario scenario = {0};
    SortieError unloaded = {0}; // running the cell reports it
    bool kept = sortie_grid_load(grid, cell, &scenario, &unloaded) &&
                is_named(spec ? spec : scenario.world->default_planner, "cbba") &&
                sortie_mission_of(scenario.believed) &&
                cbba_is_unchanged(sortie_mission_of(scenario.world)) &&
                cbba_is_unchanged(sortie_mission_of(scenario.believed));
    sortie_scenario_free(&scenario);
    sortie_error_clear(&unloaded);
    return kept;
}
