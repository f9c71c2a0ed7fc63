// A planner: each UAV in turn claims the one target that is worth the most to it now.
//
//     cc -O2 -shared -fPIC greedy.c -o greedy.so $(pkg-config --cflags --libs sortie)
//     sortie run seven-targets --planner ./greedy.so:hurry=20
#include <sortie.h>

typedef struct Settings {
    double hurry;
} Settings;

static const SortieOption options[] = {
    {"hurry", SORTIE_NUMBER, offsetof(Settings, hurry), .preset = "50",
     .help = "how much less a target is worth for each tick until it is reached"},
    {0},
};

// Each thread gets a router of its own, which prices routes and turns them into orders.
static bool open_pilot(SortiePilot *pilot, SortieError *error) {
    const SortieMission *mission = sortie_mission_of(pilot->planner->setup.model);
    SortieTravelRules rules = {.risk = SORTIE_DEFAULT_RISK};
    pilot->workspace = sortie_router_create(mission, rules, &pilot->arena);
    return pilot->workspace || sortie_out_of_memory(error);
}

// Leaves the best target in `route`, or none if going home is worth more than any.
static void choose(SortieRouter *router, SortieRoute *route, double hurry) {
    const uint8_t *targets = sortie_state_targets(router->mission, router->state);
    double home = sortie_route_price(router, route, NULL);
    double best = -INFINITY;
    for (int32_t target = 0; target < router->mission->target_count; target++) {
        if (!sortie_target_live(targets[target]) || router->share[target] == 0) {
            continue;
        }
        SortieVisit visit = {.target = target};
        double gain =
            sortie_route_price(router, &(SortieRoute){route->uav, 1, &visit}, NULL) - home;
        if (gain > 0 && gain - hurry * visit.start > best) {
            best = gain - hurry * visit.start;
            route->visits[0] = visit;
            route->count = 1;
        }
    }
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    const Settings *settings = pilot->planner->settings;
    SortieRouter *router = pilot->workspace;
    sortie_router_observe(router, decision->state);
    for (int32_t target = 0; target < router->mission->target_count; target++) {
        router->share[target] = 1;
    }
    for (int32_t uav = 0; uav < router->mission->uav_count; uav++) {
        SortieVisit visit = {0};
        SortieRoute route = {uav, 0, &visit};
        choose(router, &route, settings->hurry);
        if (decision->choices[uav] > 0) {
            decision->orders[uav] = sortie_route_order(router, &route, &decision->until);
        }
        if (route.count > 0) {
            router->share[visit.target] = 0;
        }
    }
    return true;
}

SORTIE_PLUGIN(planner) = {
    .part = {"greedy", "each UAV claims its best target", "mission", options, sizeof(Settings)},
    .open = open_pilot,
    .decide = decide,
};
