// The reasons behind rollout's orders.
#include "planners/rollout/rollout.h"

#include <string.h>

enum { MOST_RIVALS_SHOWN = 3 };

static void add_value(const Scout *scout, const Candidate *candidate, SortieText *why) {
    const SortieModel *model = scout->rollout->setup->model;
    double scale = model->averages
                       ? 1.0 / (sortie_rollout_last_tick(scout) - sortie_clock(scout->state)->tick)
                       : 1;
    sortie_text_printf(why, "%.5g", candidate->value * scale);
    if (candidate->margin > 0) {
        sortie_text_printf(why, " +/- %.2g", candidate->margin * scale);
    }
}

// The name of the base's variant, or else the agent's order.
static void add_name(Scout *scout, const Candidate *candidate, int32_t agent, SortieText *why) {
    const SortieModel *model = scout->rollout->setup->model;
    if (candidate->variant < 0) {
        model->kind->order_name(model, scout->state, agent, candidate->orders[agent], why);
        return;
    }
    // The spare candidate after the last lends its room.
    const Candidate *spare = &scout->candidates[scout->count];
    SortieDecision decision = {
        .state = scout->state,
        .choices = scout->choices,
        .memory = memcpy(spare->memory, scout->candidates->memory, scout->rollout->memory_size),
        .chance = {scout->stream, sortie_clock(scout->state)->tick, NULL},
        .orders = spare->orders,
        .error = scout->error,
    };
    scout->base.planner->type->vary(&scout->base, &decision, candidate->variant, why);
}

// The best candidate in which the agent does something else than in all of those `shown`, or NULL.
static const Candidate *best_rival(const Scout *scout, int32_t agent, const Candidate *const *shown,
                                   int32_t shown_count) {
    const Candidate *best = NULL;
    for (const Candidate *rival = scout->candidates; rival < scout->candidates + scout->count;
         rival++) {
        bool differs = rival->valued;
        for (int32_t i = 0; i < shown_count; i++) {
            differs &= rival->orders[agent] != shown[i]->orders[agent] ||
                       (rival->variant >= 0 && rival != shown[i]);
        }
        best = differs && (!best || rival->value > best->value) ? rival : best;
    }
    return best;
}

static void explain_agent(Scout *scout, const Candidate *chosen, int32_t agent, SortieText *why) {
    const char *base = scout->rollout->base->type->part.name;
    if (chosen == scout->candidates) {
        sortie_text_printf(why, "%sas %s has it: ", why->length > 0 ? "; " : "", base);
    } else {
        sortie_text_clear(why);
        add_name(scout, chosen, agent, why);
        sortie_text_printf(why, " overrides %s (", base);
        add_value(scout, scout->candidates, why);
        sortie_text_printf(why, "): ");
    }
    sortie_text_printf(why, "rollout value ");
    add_value(scout, chosen, why);
    if (chosen->samples > 0) {
        sortie_text_printf(why, " on %d futures", chosen->samples);
    } else {
        sortie_text_printf(why, " on all futures");
    }
    const Candidate *shown[MOST_RIVALS_SHOWN + 1] = {chosen};
    for (int32_t count = 1; count <= MOST_RIVALS_SHOWN; count++) {
        shown[count] = best_rival(scout, agent, shown, count);
        if (!shown[count]) {
            return;
        }
        sortie_text_printf(why, count == 1 ? "; against " : ", ");
        add_name(scout, shown[count], agent, why);
        sortie_text_printf(why, " ");
        add_value(scout, shown[count], why);
    }
}

void sortie_rollout_explain(Scout *scout, int32_t chosen, SortieText *why) {
    for (int32_t agent = 0; agent < scout->rollout->setup->model->agents; agent++) {
        if (scout->choices[agent] > 0 && scout->candidates[chosen].valued) {
            explain_agent(scout, &scout->candidates[chosen], agent, &why[agent]);
        } else if (scout->choices[agent] > 0) {
            sortie_text_printf(&why[agent], "%srollout had nothing else to try within its budget",
                               why[agent].length > 0 ? "; " : "");
        }
    }
}
