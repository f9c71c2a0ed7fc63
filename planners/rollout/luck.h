// The chance source of sampled futures. The world keys a draw by its tick and actor, so plans that
// differ at all meet different luck. Here the nth shot at a target fares alike whoever fires it and
// when, which leaves far less noise in the difference between two candidates.
#ifndef SORTIE_PLANNERS_ROLLOUT_LUCK_H
#define SORTIE_PLANNERS_ROLLOUT_LUCK_H

#include "agents/mission.h"

enum { LUCK_THREADS = 512 };

typedef struct Luck {
    SortieChanceSource source;
    const SortieMission *mission; // NULL for another kind
    uint64_t stream;
    bool measures; // adds up `bits`
    double bits;   // the entropy of the draws so far
    // What UAVs that were downed cost, less what the shots at them were expected to. Its mean is 0,
    // so adding it to a return takes out noise and adds no bias.
    double refund;
    int64_t draws; // over all futures
    uint32_t drawn[LUCK_THREADS];
} Luck;

void sortie_luck_begin(Luck *luck, const SortieMission *mission, uint64_t stream);

#endif
