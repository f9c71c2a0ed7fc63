// Values candidates with no sampling, by walking through every future of the base planner, where
// those are few. Values are kept from one decision to the next.
#include "engine/outcomes.h"
#include "planners/rollout/rollout.h"
#include "planners/rollout/sketch.h"

#include <string.h>
#include <xxhash.h>

enum { KEPT_BYTES = 96 << 20, STEPS_BETWEEN_CHECKS = 4096 };

// All that follows one state.
typedef struct Subtree {
    double value;
    Sketch steps;
    int32_t height;
} Subtree;

// The room that one level of the walk needs.
typedef struct Frame {
    void *state, *memory, *decided;
    int32_t *choices, *orders;
} Frame;

typedef struct Lister {
    Frame frames[MOST_LISTED_STEPS + 1];
    char *key; // the state's, and then the memory
    SortieStates known;

    Scout *scout;
    int32_t model, last_tick;
    Sketch walked; // every step of this walk, those behind known values included
    int64_t steps;
    bool stopped, failed;
} Lister;

// One state of the walk, while its value is worked out.
typedef struct Visit {
    Frame *frame;
    int32_t depth, lookahead;
    uint64_t name; // changes with each step that is taken from it
    Subtree found;
} Visit;

Lister *sortie_lister_create(const Rollout *rollout, SortieArena *arena) {
    Lister *lister = sortie_arena_alloc(arena, 1, sizeof *lister);
    if (!lister) {
        return NULL;
    }
    lister->known = sortie_states_make(sizeof(XXH128_hash_t), sizeof(Subtree), SIZE_MAX);
    lister->key = sortie_arena_alloc(arena, 1, rollout->keyer.size + rollout->memory_size);
    for (int32_t depth = 0; depth <= MOST_LISTED_STEPS && depth <= rollout->setup->model->horizon;
         depth++) {
        lister->frames[depth] = (Frame){
            .state = sortie_arena_alloc(arena, 1, rollout->setup->model->state_size),
            .memory = sortie_arena_alloc(arena, 1, rollout->memory_size),
            .decided = sortie_arena_alloc(arena, 1, rollout->memory_size),
            .choices = sortie_arena_alloc(arena, 1, rollout->orders_size),
            .orders = sortie_arena_alloc(arena, 1, rollout->orders_size),
        };
    }
    return arena->failed ? NULL : lister;
}

void sortie_lister_free(Lister *lister) {
    if (lister) {
        sortie_states_free(&lister->known);
    }
}

static void fail(Lister *lister) {
    lister->stopped = lister->failed = true;
}

static void count_steps(Lister *lister, const Sketch *steps) {
    if (sketch_merge(&lister->walked, steps)) {
        lister->stopped |=
            sketch_size(&lister->walked) > (double)lister->scout->rollout->settings.listing;
    }
}

static Subtree value_of(Lister *lister, int32_t depth, const void *memory, int32_t lookahead);

// The expected return of these orders in the visited state.
// NOLINTNEXTLINE(misc-no-recursion)
static double value_orders(Lister *lister, Visit *visit, const int32_t *orders, const void *memory,
                           int32_t until) {
    Scout *scout = lister->scout;
    SortieStepper *stepper = &scout->steppers[lister->model];
    void *next = visit->frame[1].state;
    double value = 0;
    SortieOutcomes outcomes;
    sortie_outcomes_begin(&outcomes);
    do {
        memcpy(next, visit->frame->state, stepper->model->state_size);
        stepper->chance.source = &outcomes.source;
        double reward = sortie_step(stepper, next, orders, until);
        sortie_rollout_forget(scout->rollout, next);
        Subtree after = value_of(lister, visit->depth + 1, memory, visit->lookahead - 1);
        value += outcomes.probability * (reward + stepper->model->discount * after.value);
        sketch_add(&after.steps, sortie_mix(visit->name++));
        sketch_merge(&visit->found.steps, &after.steps);
        count_steps(lister, &after.steps);
        if (after.height >= visit->found.height) {
            visit->found.height = after.height + 1;
        }
        if (++lister->steps % STEPS_BETWEEN_CHECKS == 0 && !lister->failed &&
            !sortie_control_continue(&scout->rollout->setup->control, NULL, 0, 0, scout->error)) {
            fail(lister);
        }
    } while (!lister->stopped && sortie_outcomes_next(&outcomes));
    lister->stopped |= outcomes.incomplete;
    return value;
}

// The expected return of the base's orders, over any draws of its own.
static double value_base(Lister *lister, Visit *visit, const void *memory) {
    Scout *scout = lister->scout;
    Frame *frame = visit->frame;
    double value = 0;
    SortieOutcomes outcomes;
    SortieDecision decision = {
        .state = frame->state,
        .choices = frame->choices,
        .memory = frame->decided,
        .chance = {.source = &outcomes.source},
        .orders = frame->orders,
        .error = scout->error,
    };
    sortie_outcomes_begin(&outcomes);
    do {
        memcpy(frame->decided, memory, scout->rollout->memory_size);
        if (!sortie_pilot_decide(&scout->base, &decision)) {
            fail(lister);
            return 0;
        }
        int32_t until = visit->lookahead > 0
                            ? sortie_rollout_until(scout->rollout->setup->model,
                                                   decision.chance.tick, decision.until)
                            : decision.until;
        value += outcomes.probability *
                 value_orders(lister, visit, frame->orders, frame->decided, until);
    } while (!lister->stopped && sortie_outcomes_next(&outcomes));
    lister->stopped |= outcomes.incomplete;
    return value;
}

// The best of `value` and the expected returns of all joint orders.
static double value_best(Lister *lister, Visit *visit, double value) {
    const Rollout *rollout = lister->scout->rollout;
    const SortieModel *model = rollout->setup->model;
    Frame *frame = visit->frame;
    int32_t until = sortie_rollout_until(model, sortie_clock(frame->state)->tick, SORTIE_NEVER);
    memset(frame->orders, 0, rollout->orders_size);
    memset(frame->decided, 0, rollout->memory_size);
    lister->stopped |= sortie_rollout_count_joint(frame->choices, model->agents,
                                                  rollout->capacity) >= rollout->capacity;
    for (bool more = true; more && !lister->stopped;) {
        if (!sortie_rollout_mirrors(rollout, frame->state, frame->orders)) {
            value = fmax(value, value_orders(lister, visit, frame->orders, frame->decided, until));
        }
        more = sortie_rollout_next_joint(frame->choices, model->agents, frame->orders);
    }
    return value;
}

static XXH128_hash_t name_of(Lister *lister, const void *state, const void *memory,
                             int32_t lookahead) {
    const Rollout *rollout = lister->scout->rollout;
    int32_t tick = sortie_clock(state)->tick;
    bool cut_short =
        lister->last_tick < rollout->setup->model->horizon || rollout->setup->model->endless;
    uint64_t ticks_left = cut_short ? (uint64_t)(lister->last_tick - tick) : 0;
    sortie_keyer_write(&rollout->keyer, state, lister->key);
    memcpy(lister->key + rollout->keyer.size, memory, rollout->memory_size);
    return XXH3_128bits_withSeed(
        lister->key, rollout->keyer.size + rollout->memory_size,
        sortie_mix(ticks_left << 32 | (uint64_t)lookahead << 16 | (uint64_t)lister->model));
}

// The value of the state in the frame at `depth`, with `lookahead` more choices of the best orders.
static Subtree value_of(Lister *lister, int32_t depth, const void *memory, int32_t lookahead) {
    const SortieModel *model = lister->scout->rollout->setup->model;
    Frame *frame = &lister->frames[depth];
    const SortieClock *clock = sortie_clock(frame->state);
    if (clock->over || clock->tick >= lister->last_tick) {
        return (Subtree){0};
    }
    lookahead = lookahead > 0 ? lookahead : 0;
    XXH128_hash_t name = name_of(lister, frame->state, memory, lookahead);
    const Subtree *known = sortie_states_find(&lister->known, &name);
    lister->stopped |= depth + (known ? known->height : 1) > MOST_LISTED_STEPS;
    if (known || lister->stopped) {
        return known ? *known : (Subtree){0};
    }
    Visit visit = {frame, depth, lookahead, name.low64, {.value = 0}};
    if (model->kind->choices(model, frame->state, frame->choices) == 0) {
        visit.lookahead += lookahead > 0;
        visit.found.value = value_orders(lister, &visit, frame->orders, memory, SORTIE_NEVER);
    } else {
        visit.found.value = value_base(lister, &visit, memory);
        if (lookahead > 0) {
            visit.found.value = value_best(lister, &visit, visit.found.value);
        }
    }
    Subtree *kept = lister->stopped ? NULL : sortie_states_add(&lister->known, &name, NULL);
    if (kept) {
        *kept = visit.found;
    } else if (!lister->stopped) {
        sortie_out_of_memory(lister->scout->error);
        fail(lister);
    }
    return visit.found;
}

static double value_candidate(Lister *lister, Visit *visit, const Candidate *candidate) {
    const Rollout *rollout = lister->scout->rollout;
    double sum = 0;
    double worst = INFINITY;
    for (lister->model = 0; lister->model < rollout->model_count && !lister->stopped;
         lister->model++) {
        double value =
            value_orders(lister, visit, candidate->orders, candidate->memory, candidate->until);
        sum += value;
        worst = fmin(worst, value);
    }
    return rollout->settings.aim == AIM_WORST ? worst : sum / rollout->model_count;
}

bool sortie_rollout_list(Scout *scout, int32_t lookahead, bool *fits) {
    Lister *lister = scout->lister;
    if (lister->known.bytes > KEPT_BYTES) {
        sortie_states_free(&lister->known);
        lister->known = sortie_states_make(sizeof(XXH128_hash_t), sizeof(Subtree), SIZE_MAX);
    }
    lister->scout = scout;
    lister->last_tick = sortie_rollout_last_tick(scout);
    lister->walked = (Sketch){0};
    lister->stopped = lister->failed = false;
    memcpy(lister->frames->state, scout->state, scout->rollout->setup->model->state_size);

    Visit visit = {lister->frames, 0, lookahead, scout->stream, {.value = 0}};
    for (int32_t i = 0; i < scout->count && !lister->stopped; i++) {
        scout->candidates[i].trial = value_candidate(lister, &visit, &scout->candidates[i]);
    }
    *fits = !lister->stopped;
    for (int32_t i = 0; *fits && i < scout->count; i++) {
        Candidate *candidate = &scout->candidates[i];
        candidate->value = candidate->trial;
        candidate->valued = true;
        candidate->samples = 0;
        candidate->margin = 0;
    }
    return !lister->failed;
}
