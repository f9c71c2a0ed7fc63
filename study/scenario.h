// Loads a scenario of any kind, with its --set and --believe changes.
#ifndef SORTIE_STUDY_SCENARIO_H
#define SORTIE_STUDY_SCENARIO_H

#include "engine/catalog.h"

SORTIE_BEGIN_PUBLIC

typedef struct SortieSource {
    const char *path; // "-" is stdin; with `text`, only the name to use in messages
    const char *text; // NULL to read `path`
    size_t length;
    SortieStrings set;     // "PATH=VALUE" or "PATH*=FACTOR", applied in order
    SortieStrings believe; // the same, or "PATH=LOW..HIGH"
} SortieSource;

typedef struct SortieScenario {
    SortieModel *world;
    SortieModel *believed; // the world itself if nothing else is believed
    SortieModel **alternatives;
    int32_t alternative_count;
    const char *path;   // the file that was read, or the name given with the text
    SortieText text;    // as it was read
    struct cJSON *json; // with `set` applied
    SortieArena arena;
} SortieScenario;

// Reports every error that it finds. Freeing is safe after a failed load, and on a zeroed scenario.
bool sortie_scenario_load(SortieScenario *scenario, const SortieSource *source, SortieError *error);
void sortie_scenario_free(SortieScenario *scenario);

// What planners and learners get: the believed model, seed 1 and the default control.
SortieSetup sortie_scenario_setup(const SortieScenario *scenario);

SORTIE_END_PUBLIC

#endif
