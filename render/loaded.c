#include "render/loaded.h"

#include <stdlib.h>

SortieLoaded *sortie_loaded_open(const SortieSource *source, SortieError *error) {
    SortieLoaded *loaded = sortie_alloc(1, sizeof *loaded, error);
    if (!loaded || !sortie_scenario_load(&loaded->scenario, source, error)) {
        free(loaded);
        return NULL;
    }
    loaded->users = 1;
    return loaded;
}

void sortie_loaded_release(SortieLoaded *loaded) {
    if (loaded && --loaded->users == 0) {
        sortie_scenario_free(&loaded->scenario);
        free(loaded);
    }
}
