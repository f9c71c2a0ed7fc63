// A planner plug-in that waits, but gives an illegal order in about one episode of `one_in`.
#include "engine/planner.h"

typedef struct Settings {
    int64_t one_in;
} Settings;

static const SortieOption options[] = {
    {"one_in", SORTIE_INTEGER, offsetof(Settings, one_in), "0", .help = "0 for never"},
    {0},
};

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    uint64_t one_in = (uint64_t)((const Settings *)pilot->planner->settings)->one_in;
    bool errs = one_in > 0 && sortie_mix(decision->chance.stream) % one_in == 0;
    for (int32_t agent = 0; agent < pilot->planner->setup.model->agents; agent++) {
        decision->orders[agent] = errs ? decision->choices[agent] : 0;
    }
    return true;
}

SORTIE_BEGIN_PUBLIC
const int sortie_plugin_interface = SORTIE_INTERFACE;
const SortiePlannerType sortie_plugin_planner = {
    .part = {"faulty", "waits, and sometimes errs", NULL, options, sizeof(Settings)},
    .decide = decide,
};
SORTIE_END_PUBLIC
