// Values candidates on common sampled futures. They race: after each round the worse half drops
// out, so most of the budget goes to telling the best one from the base's choice.
#include "planners/rollout/luck.h"
#include "planners/rollout/rollout.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_SAMPLES = 4, SAMPLES_A_CANDIDATE = 16, STEPS_BETWEEN_CHECKS = 64 };

// A candidate's lead over the base, future by future, in one model or over all of them.
typedef struct Lead {
    double sum, squares;
} Lead;

typedef struct Runner {
    int32_t candidate;
    double lead;
} Runner;

typedef struct Sampler {
    Luck luck;
    void *state, *memory;
    int32_t *choices, *orders;
    int32_t width;        // for the worst case each sample is flown in every model; else in one
    double *base_returns; // of the present sample, per width
    Lead *leads;          // per candidate and width; the base's own hold its returns
    Runner *runners;
    int64_t steps, most_steps;
    double began, probe_seconds;
} Sampler;

Sampler *sortie_sampler_create(const Rollout *rollout, SortieArena *arena) {
    Sampler *sampler = sortie_arena_alloc(arena, 1, sizeof *sampler);
    if (!sampler) {
        return NULL;
    }
    sampler->width = rollout->settings.aim == AIM_WORST ? rollout->model_count : 1;
    sampler->state = sortie_arena_alloc(arena, 1, rollout->setup->model->state_size);
    sampler->memory = sortie_arena_alloc(arena, 1, rollout->memory_size);
    sampler->choices = sortie_arena_alloc(arena, 1, rollout->orders_size);
    sampler->orders = sortie_arena_alloc(arena, 1, rollout->orders_size);
    sampler->base_returns = sortie_arena_alloc(arena, (size_t)sampler->width, sizeof(double));
    sampler->leads =
        sortie_arena_alloc(arena, (size_t)rollout->capacity * sampler->width, sizeof(Lead));
    sampler->runners = sortie_arena_alloc(arena, (size_t)rollout->capacity, sizeof(Runner));
    return arena->failed ? NULL : sampler;
}

// The candidate's orders, and then the base's to the end.
static bool fly(Scout *scout, const Candidate *candidate, int64_t sample, int32_t model_index,
                double *total) {
    const Rollout *rollout = scout->rollout;
    const SortieModel *model = rollout->models[model_index];
    Sampler *sampler = scout->sampler;
    SortieStepper *stepper = &scout->steppers[model_index];
    uint64_t stream = sortie_stream_branch(scout->stream, (uint64_t)sample);
    SortieDecision decision = {
        .state = sampler->state,
        .choices = sampler->choices,
        .memory = memcpy(sampler->memory, candidate->memory, rollout->memory_size),
        .chance = {.stream = sortie_stream_branch(stream, SORTIE_STREAM_PLANNER)},
        .orders = memcpy(sampler->orders, candidate->orders, rollout->orders_size),
        .until = candidate->until,
        .error = scout->error,
    };
    const SortieClock *clock = memcpy(sampler->state, scout->state, model->state_size);
    sortie_luck_begin(&sampler->luck, rollout->mission ? (const SortieMission *)model : NULL,
                      stream);
    stepper->chance.source = &sampler->luck.source;
    scout->futures++;
    *total = 0;
    int32_t last_tick = sortie_rollout_last_tick(scout);
    for (double weight = 1;;) {
        *total += weight * sortie_step(stepper, sampler->state, decision.orders, decision.until);
        weight *= model->discount;
        if (++sampler->steps % STEPS_BETWEEN_CHECKS == 0 &&
            !sortie_control_continue(&rollout->setup->control, NULL, 0, 0, scout->error)) {
            return false;
        }
        if (clock->over || clock->tick >= last_tick || sampler->steps >= sampler->most_steps) {
            *total += sampler->luck.refund;
            return true;
        }
        if (model->kind->choices(model, sampler->state, sampler->choices) > 0 &&
            !sortie_pilot_decide(&scout->base, &decision)) {
            return false;
        }
    }
}

static bool is_timed(const Scout *scout) {
    return !isnan(scout->rollout->settings.seconds);
}

bool sortie_rollout_probe(Scout *scout, Probe *probe) {
    Sampler *sampler = scout->sampler;
    double total = 0;
    sampler->steps = 0;
    sampler->began = is_timed(scout) ? sortie_seconds() : 0;
    // There is no point in finishing a future of which the budget holds too few.
    sampler->most_steps = scout->rollout->settings.budget / FEWEST_SAMPLES +
                          (scout->lister ? MOST_LISTED_STEPS : 0) + 1;
    sampler->luck.measures = true;
    bool flown = fly(scout, scout->candidates, -1, scout->rollout->model_count / 2, &total);
    sampler->luck.measures = false;
    sampler->most_steps = INT64_MAX;
    sampler->probe_seconds = is_timed(scout) ? sortie_seconds() - sampler->began : 0;
    *probe = (Probe){sampler->steps, sampler->luck.bits};
    return flown;
}

int32_t sortie_rollout_affordable(const Scout *scout, const Probe *probe) {
    const Settings *settings = &scout->rollout->settings;
    const Sampler *sampler = scout->sampler;
    double futures = (double)settings->budget / (double)probe->steps;
    if (is_timed(scout)) {
        futures = fmin(futures, settings->seconds / fmax(sampler->probe_seconds, 1e-7));
    }
    futures /= sampler->width;
    if (futures < (probe->bits > 0 ? 2 * FEWEST_SAMPLES : FEWEST_SAMPLES)) {
        return 1;
    }
    double each = probe->bits > 0 ? fmin(SAMPLES_A_CANDIDATE, (double)settings->samples) : 2;
    return (int32_t)fmin(fmax(futures / each, 2), scout->rollout->capacity);
}

// The share of the budget that is gone.
static double spent(const Scout *scout) {
    const Settings *settings = &scout->rollout->settings;
    double share = (double)scout->sampler->steps / (double)settings->budget;
    return is_timed(scout)
               ? fmax(share, (sortie_seconds() - scout->sampler->began) / settings->seconds)
               : share;
}

// Flies one more sample for the base's choice and for each runner.
static bool add_sample(Scout *scout, int32_t runner_count) {
    Sampler *sampler = scout->sampler;
    int32_t sample = scout->candidates->samples;
    for (int32_t runner = -1; runner < runner_count; runner++) {
        int32_t index = runner < 0 ? 0 : sampler->runners[runner].candidate;
        for (int32_t k = 0; k < sampler->width; k++) {
            int32_t model = sampler->width > 1 ? k : sample % scout->rollout->model_count;
            double total = 0;
            if (!fly(scout, &scout->candidates[index], sample, model, &total)) {
                return false;
            }
            sampler->base_returns[k] = index == 0 ? total : sampler->base_returns[k];
            total -= index == 0 ? 0 : sampler->base_returns[k];
            Lead *lead = &sampler->leads[index * sampler->width + k];
            lead->sum += total;
            lead->squares += total * total;
        }
        scout->candidates[index].samples++;
    }
    return true;
}

// Sets a candidate's value, in the model where that is lowest, and the error of its lead there.
static void appraise(Scout *scout, int32_t index) {
    const Sampler *sampler = scout->sampler;
    Candidate *candidate = &scout->candidates[index];
    double count = candidate->samples;
    candidate->valued = true;
    candidate->value = INFINITY;
    for (int32_t k = 0; k < sampler->width; k++) {
        Lead lead = index > 0 ? sampler->leads[index * sampler->width + k] : (Lead){0};
        double value = sampler->leads[k].sum / scout->candidates->samples + lead.sum / count;
        if (value < candidate->value) {
            double scatter = fmax(lead.squares - lead.sum * lead.sum / count, 0);
            candidate->value = value;
            candidate->margin = sqrt(scatter / fmax(count - 1, 1) / count);
        }
    }
}

static int by_lead(const void *first, const void *second) {
    const Runner *one = first;
    const Runner *other = second;
    return one->lead != other->lead ? (one->lead < other->lead) - (one->lead > other->lead)
                                    : one->candidate - other->candidate;
}

// Keeps the best `keep` runners, less any that are clearly behind the base. Returns how many.
static int32_t thin_out(Scout *scout, int32_t count, int32_t keep) {
    const double clearly = 2;
    Runner *runners = scout->sampler->runners;
    int32_t kept = 0;
    appraise(scout, 0);
    for (int32_t i = 0; i < count; i++) {
        const Candidate *candidate = &scout->candidates[runners[i].candidate];
        appraise(scout, runners[i].candidate);
        double lead = candidate->value - scout->candidates->value;
        if (lead + clearly * candidate->margin > 0) {
            runners[kept++] = (Runner){runners[i].candidate, lead};
        }
    }
    qsort(runners, (size_t)kept, sizeof *runners, by_lead);
    return kept < keep ? kept : keep;
}

// True if the world has drawn nothing, and a second sample has shown that nor does the base.
static bool is_certain(const Scout *scout, int32_t count) {
    const Sampler *sampler = scout->sampler;
    bool certain = sampler->luck.draws == 0 && scout->candidates->samples == 2 &&
                   scout->rollout->model_count == 1;
    for (int32_t i = -1; certain && i < count; i++) {
        Lead lead = sampler->leads[i < 0 ? 0 : sampler->runners[i].candidate];
        certain = 2 * lead.squares == lead.sum * lead.sum;
    }
    return certain;
}

// Drops the runners that give the base's orders and have fared just as it has: they are most likely
// its plan, remembered in another way. Returns how many are left.
static int32_t drop_echoes(Scout *scout, int32_t count) {
    Sampler *sampler = scout->sampler;
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t index = sampler->runners[i].candidate;
        if (sampler->leads[index * sampler->width].squares > 0 ||
            memcmp(scout->candidates[index].orders, scout->candidates->orders,
                   scout->rollout->orders_size) != 0) {
            sampler->runners[kept++] = sampler->runners[i];
        }
    }
    return kept;
}

// A rare disaster may not have shown in any sample, so one unseen future is taken to go against
// the winner by as much as the base's own return varies.
static bool convinces(const Scout *scout, const Runner *winner) {
    const Candidate *candidate = &scout->candidates[winner->candidate];
    const Lead *base = scout->sampler->leads;
    double count = candidate->samples;
    double unseen =
        sqrt(fmax(base->squares / count - base->sum * base->sum / count / count, 0)) / count;
    double doubt = scout->rollout->settings.evidence * hypot(candidate->margin, unseen);
    return winner->lead > doubt + 1e-9 * fabs(scout->candidates->value);
}

bool sortie_rollout_race(Scout *scout, int32_t *chosen) {
    Sampler *sampler = scout->sampler;
    int64_t most = scout->rollout->settings.samples;
    int32_t count = scout->count - 1;
    int32_t rounds = 1;
    for (int32_t left = count; left > 1; left = (left + 1) / 2) {
        rounds++;
    }
    memset(sampler->leads, 0, (size_t)scout->count * sampler->width * sizeof(Lead));
    scout->candidates->samples = 0;
    sampler->luck.draws = 0;
    for (int32_t i = 0; i < count; i++) {
        sampler->runners[i].candidate = i + 1;
        scout->candidates[i + 1].samples = 0;
    }
    for (int32_t round = 1; round <= rounds && count > 0; round++) {
        int64_t goal = most * round / rounds;
        const int32_t *flown = &scout->candidates->samples;
        while (count > 0 && *flown < most &&
               (*flown < FEWEST_SAMPLES || (*flown < goal && spent(scout) * rounds < round))) {
            if (!add_sample(scout, count)) {
                return false;
            }
            most = is_certain(scout, count) ? *flown : most;
            count = *flown == FEWEST_SAMPLES ? drop_echoes(scout, count) : count;
        }
        count = thin_out(scout, count, (count + 1) / 2);
    }
    *chosen = count > 0 && convinces(scout, sampler->runners) ? sampler->runners->candidate : 0;
    return true;
}
