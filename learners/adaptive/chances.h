// A copy of a mission whose chances can be changed, and the evidence that a step gives of them.
#ifndef SORTIE_LEARNERS_ADAPTIVE_CHANCES_H
#define SORTIE_LEARNERS_ADAPTIVE_CHANCES_H

#include "agents/mission.h"
#include "learners/adaptive/evidence.h"

typedef struct SortieEstimatedChance {
    const char *name; // its path, as in --set
    double *place;    // in the copy
    double believed;
    bool attack; // a `success` or a `suppress`, which is only seen by trying
} SortieEstimatedChance;

typedef struct SortieChances {
    SortieMission mission;
    SortieEstimatedChance *parameters;
    int32_t count;
    struct SortiePlaces *targets, *sams;
} SortieChances;

// False if out of memory.
bool sortie_chances_copy(SortieChances *chances, const SortieMission *believed, SortieArena *arena);

// Adds to `evidence`, which has an entry for each parameter.
void sortie_chances_observe(const SortieChances *chances, SortieEvidence *evidence,
                            const SortieExperience *step, const SortieEvent *events,
                            int32_t event_count);

#endif
