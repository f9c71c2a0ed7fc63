// Decisions already made, by state and memory, in bounded room. A planner's `decide` starts with
//
//     if (sortie_memo_recall(memo, pilot, decision)) {
//         return true;
//     }
//
// and ends with sortie_memo_keep, unless the decision drew on the planner's chance.
#ifndef SORTIE_PLANNERS_MEMO_H
#define SORTIE_PLANNERS_MEMO_H

#include "engine/planner.h"

SORTIE_BEGIN_PUBLIC

// One pilot's.
typedef struct SortieMemo SortieMemo;

// Memory that starts with a seal need not be hashed at each recall, nor copied beyond its use.
typedef struct SortieSeal {
    uint64_t digest;
    uint64_t used; // bytes, with the seal; the rest are zero
} SortieSeal;

// NULL if out of memory, and also if states and memory are too large to be worth keeping. The
// functions below accept that.
SortieMemo *sortie_memo_create(const SortiePlanner *planner, bool sealed, SortieArena *arena);

// True if the decision was kept: its orders, `until`, memory and counters are then as they were.
// One that asks `why` is never recalled.
bool sortie_memo_recall(SortieMemo *memo, SortiePilot *pilot, SortieDecision *decision);

// Keeps the decision that the latest recall missed.
void sortie_memo_keep(SortieMemo *memo, const SortiePilot *pilot, const SortieDecision *decision);

// Seals memory after any change. `used` is a multiple of 8; what lies past it is cleared.
void sortie_memo_seal(const SortieMemo *memo, void *memory, size_t used);

SORTIE_END_PUBLIC

#endif
