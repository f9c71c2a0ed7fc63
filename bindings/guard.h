// iCCA's planner and risk analyser, standing between an agent and the first world of a batch.
#ifndef SORTIE_BINDINGS_GUARD_H
#define SORTIE_BINDINGS_GUARD_H

#include "bindings/batch.h"

typedef struct SortieGuard SortieGuard;

SORTIE_BEGIN_PUBLIC

// `session` holds the batch's scenario as it is believed, and gets every failure. `rule` is a
// SortieRiskRule; a negative setting keeps its default. The session and the batch outlive it.
SortieGuard *sortie_guard_open(SortieSession *session, const SortieBatch *batch,
                               const char *planner, int32_t rule, double reserve, double tolerance,
                               int64_t samples);
void sortie_guard_close(SortieGuard *guard);

// Gives the planner's actions. Call it once after each reset and each step.
bool sortie_guard_advise(SortieGuard *guard, int64_t *planned);

// Turns an agent's actions into legal and safe ones.
bool sortie_guard_filter(SortieGuard *guard, int64_t *actions);

SORTIE_END_PUBLIC

#endif
