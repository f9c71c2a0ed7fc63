#include "render/ui/shared_scenario.h"

#include <stdlib.h>

SortieSharedScenario *sortie_shared_scenario_open(const SortieSource *source, SortieError *error) {
    SortieSharedScenario *shared = sortie_alloc(1, sizeof *shared, error);
    if (!shared || !sortie_scenario_load(&shared->scenario, source, error)) {
        free(shared);
        return NULL;
    }
    shared->users = 1;
    return shared;
}

void sortie_shared_scenario_release(SortieSharedScenario *shared) {
    if (shared && --shared->users == 0) {
        sortie_scenario_free(&shared->scenario);
        free(shared);
    }
}
