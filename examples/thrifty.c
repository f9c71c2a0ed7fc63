// A CBBA with its own score: every tick in the air costs extra. The auction, the networks,
// replanning and all of cbba's options come with it.
//
//     cc -O2 -shared -fPIC thrifty.c -o thrifty.so $(pkg-config --cflags --libs sortie)
//     sortie compare seven-targets --planner cbba --planner ./thrifty.so:network=ring
#include <sortie.h>

enum { COST_OF_A_TICK_ALOFT = 25 };

// A UAV bids what a target adds to this.
static double score(const SortieCbbaOffer *offer) {
    double aloft = 0;
    for (int32_t stage = 0; stage <= offer->route->count; stage++) {
        aloft += offer->stages[stage].aloft;
    }
    return offer->expected - COST_OF_A_TICK_ALOFT * aloft;
}

static bool create(SortiePlanner *planner, SortieError *error) {
    return sortie_cbba_create(planner, &(SortieCbbaVariant){.score = score}, error);
}

SORTIE_PLUGIN(planner) = SORTIE_CBBA_PLANNER("thrifty", "CBBA that spares flying time", create);
