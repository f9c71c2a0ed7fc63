// A planner that breaks whichever promise its `fault` names.
#include <sortie.h>

enum { NONE, ILLEGAL, SILENT, OVERRUN, SCRIBBLE, GLOBAL, WORKSPACE, THREADS, FRAGILE, HIDDEN, WHY };

typedef struct Settings {
    int32_t fault;
} Settings;

static const SortieOption options[] = {
    {"fault", SORTIE_CHOICE, offsetof(Settings, fault), "none",
     .choices = "none|illegal|silent|overrun|scribble|global|workspace|threads|fragile|hidden|why"},
    {0},
};

static int32_t calls_ever;

static bool create(SortiePlanner *planner, SortieError *error) {
    (void)error;
    planner->memory_size = sizeof(int32_t);
    return true;
}

static bool open_pilot(SortiePilot *pilot, SortieError *error) {
    pilot->workspace = sortie_arena_alloc(&pilot->arena, 1, sizeof(int32_t));
    return pilot->workspace || sortie_out_of_memory(error);
}

// The number that orders are made from.
static int32_t whim(int32_t fault, const SortiePilot *pilot, const SortieDecision *decision) {
    int32_t *calls = pilot->workspace;
    int32_t tick = sortie_clock(decision->state)->tick;
    switch (fault) {
    case GLOBAL:
        return calls_ever++;
    case WORKSPACE:
        return (*calls)++;
    case HIDDEN: // each episode is the same, so only asking out of turn shows it
        *calls = tick == 0 ? 0 : *calls + 1;
        return *calls;
    case THREADS:
        return tick + (pilot->planner->setup.control.threads > 1);
    case WHY:
        return tick + (decision->why != NULL);
    default:
        return tick;
    }
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    int32_t fault = ((const Settings *)pilot->planner->settings)->fault;
    int32_t tick = sortie_clock(decision->state)->tick;
    int32_t *started = decision->memory;
    if (fault == FRAGILE && tick > 0 && !*started) {
        return false;
    }
    *started = 1;
    uint64_t bits = sortie_mix((uint64_t)whim(fault, pilot, decision) + 1);
    for (int32_t agent = fault == SILENT; agent < pilot->planner->setup.model->agents; agent++) {
        int32_t choices = decision->choices[agent];
        bool illegal = fault == ILLEGAL && tick == 2 && agent == 1;
        decision->orders[agent] = illegal ? choices : sortie_bits_below(bits, choices);
    }
    if (fault == OVERRUN) {
        started[1] = 0;
    } else if (fault == SCRIBBLE) {
        sortie_state_uavs(decision->state)[0].fuel++;
    }
    return true;
}

SORTIE_PLUGIN(planner) = {
    .part = {"broken", "breaks a promise", "mission", options, sizeof(Settings)},
    .create = create,
    .open = open_pilot,
    .decide = decide,
};
