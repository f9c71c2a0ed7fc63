#include "engine/outcomes.h"

static double weight_of(const SortieDraw *draw, int32_t outcome) {
    if (!draw->cumulative) {
        return 1.0 / draw->outcomes;
    }
    return draw->cumulative[outcome] - (outcome > 0 ? draw->cumulative[outcome - 1] : 0);
}

// The first outcome from `outcome` on that can happen, or 0.
static int32_t next_possible(const SortieDraw *draw, int32_t outcome) {
    while (outcome < draw->outcomes && weight_of(draw, outcome) <= 0) {
        outcome++;
    }
    return outcome < draw->outcomes ? outcome : 0;
}

static double follow_script(SortieChanceSource *source, const SortieChance *chance,
                            const SortieDraw *draw) {
    (void)chance;
    SortieOutcomes *outcomes = (SortieOutcomes *)source;
    if (draw->outcomes == 0 || outcomes->asked == SORTIE_MAX_BRANCHING_DRAWS) {
        outcomes->incomplete = true;
        return draw->outcomes == 0 ? 0.5 : next_possible(draw, 0);
    }
    int32_t at = outcomes->asked++;
    int32_t taken = at < outcomes->scripted ? outcomes->draws[at].taken : next_possible(draw, 0);
    outcomes->draws[at].taken = taken;
    outcomes->draws[at].following = next_possible(draw, taken + 1);
    outcomes->probability *= weight_of(draw, taken);
    return taken;
}

void sortie_outcomes_begin(SortieOutcomes *outcomes) {
    outcomes->source = (SortieChanceSource){.answer = follow_script, .pools = true};
    outcomes->probability = 1;
    outcomes->incomplete = false;
    outcomes->asked = 0;
    outcomes->scripted = 0;
}

bool sortie_outcomes_next(SortieOutcomes *outcomes) {
    int32_t last = outcomes->asked - 1;
    while (last >= 0 && outcomes->draws[last].following == 0) {
        last--;
    }
    if (last < 0 || outcomes->incomplete) {
        return false;
    }
    outcomes->draws[last].taken = outcomes->draws[last].following;
    outcomes->scripted = last + 1;
    outcomes->asked = 0;
    outcomes->probability = 1;
    return true;
}
