// The Lagrangian bound. Put a price on each weapon and let every target buy whichever it likes: no
// assignment leaves less than what the targets then lose and pay, less the price of all weapons.
// Each target's purchase is solved in whole weapons, which is what makes the bound tight.
#include "problems/assignment/solver.h"

#include <string.h>

typedef struct Offer {
    double rate; // price for a unit of -log(miss)
    int32_t type;
} Offer;

typedef struct SortiePricing {
    double *excess, *direction, *trial; // per type

    // One target's purchase. Offers leave the heap, cheapest first, only as they are needed.
    const SortiePair *pairs;
    const double *prices;
    const int32_t *left;
    Offer *heap, *offers;
    int32_t heaped, sorted;
    int32_t *basket, *best_basket; // types
    int32_t best_size;
    double best, floor;
    int64_t work, work_limit;
} Pricing;

void sortie_pricing_open(SortieAssigner *solver) {
    SortieArena *arena = solver->arena;
    size_t types = (size_t)solver->types;
    Pricing pricing = {
        .excess = sortie_arena_alloc(arena, types, sizeof(double)),
        .direction = sortie_arena_alloc(arena, types, sizeof(double)),
        .trial = sortie_arena_alloc(arena, types, sizeof(double)),
        .left = solver->left,
        .heap = sortie_arena_alloc(arena, types, sizeof(Offer)),
        .offers = sortie_arena_alloc(arena, types, sizeof(Offer)),
        .basket = sortie_arena_alloc(arena, (size_t)solver->weapons, sizeof(int32_t)),
        .best_basket = sortie_arena_alloc(arena, (size_t)solver->weapons, sizeof(int32_t)),
        .work_limit = 4000 + 100 * (int64_t)solver->weapons / solver->targets,
    };
    solver->pricing = sortie_arena_alloc(arena, 1, sizeof pricing);
    if (!arena->failed) {
        *solver->pricing = pricing;
    }
}

static void sift_down(Offer *heap, int32_t count, int32_t at) {
    Offer moving = heap[at];
    for (int32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].rate < heap[child].rate;
        if (heap[child].rate >= moving.rate) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static bool has_offer(Pricing *pricing, int32_t rank) {
    if (rank == pricing->sorted && pricing->heaped > 0) {
        pricing->offers[pricing->sorted++] = pricing->heap[0];
        pricing->heap[0] = pricing->heap[--pricing->heaped];
        sift_down(pricing->heap, pricing->heaped, 0);
        pricing->work += 8;
    }
    return rank < pricing->sorted;
}

// The least loss plus cost if fractions could be bought, of the offers from `rank` on, where `used`
// of the first are gone.
static double fractional(Pricing *pricing, int32_t rank, int32_t used, double standing) {
    double cost = 0;
    for (; has_offer(pricing, rank) && standing > pricing->offers[rank].rate; rank++, used = 0) {
        Offer offer = pricing->offers[rank];
        int32_t count = pricing->left[offer.type] - used;
        double miss = pricing->pairs[offer.type].miss;
        double after = standing * (count == 1 ? miss : pow(miss, count));
        pricing->work += 2;
        if (after < offer.rate) {
            return cost + offer.rate * (1 + log(standing) - log(offer.rate));
        }
        cost += count * pricing->prices[offer.type];
        standing = after;
    }
    return cost + standing;
}

// Depth first. If the work runs out, `floor` keeps what the branches not yet tried might reach.
static void buy(Pricing *pricing, int32_t rank, int32_t used, int32_t size, double standing,
                double cost) {
    if (standing + cost < pricing->best) {
        pricing->best = standing + cost;
        pricing->best_size = size;
        memcpy(pricing->best_basket, pricing->basket, (size_t)size * sizeof(int32_t));
    }
    for (; has_offer(pricing, rank); rank++, used = 0) {
        int32_t type = pricing->offers[rank].type;
        if (used == pricing->left[type]) {
            continue;
        }
        double hope = cost + fractional(pricing, rank, used, standing);
        pricing->work += 6;
        if (hope >= pricing->best || pricing->work > pricing->work_limit) {
            pricing->floor = fmin(pricing->floor, hope);
            return;
        }
        double after = standing * pricing->pairs[type].miss;
        if (standing - after > pricing->prices[type]) {
            pricing->basket[size] = type;
            buy(pricing, rank, used + 1, size + 1, after, cost + pricing->prices[type]);
        }
    }
}

static double price_target(SortieAssigner *solver, int32_t target) {
    Pricing *pricing = solver->pricing;
    SortiePair *pairs = sortie_pairs_of(solver, target);
    double standing = solver->standing[target];
    int32_t count = 0;
    for (int32_t type = 0; type < solver->types; type++) {
        double price = pricing->prices[type];
        pairs[type].taken = 0;
        pricing->heap[count] = (Offer){price * pairs[type].weakness, type};
        count += (standing * (1 - pairs[type].miss) > price) & !pairs[type].banned &
                 (solver->left[type] > 0);
    }
    for (int32_t at = count / 2 - 1; at >= 0; at--) {
        sift_down(pricing->heap, count, at);
    }
    pricing->pairs = pairs;
    pricing->heaped = count;
    pricing->sorted = 0;
    pricing->work = 0;
    pricing->best = pricing->floor = INFINITY;
    buy(pricing, 0, 0, 0, standing, 0);
    for (int32_t i = 0; i < pricing->best_size; i++) {
        pairs[pricing->best_basket[i]].taken++;
        pricing->excess[pricing->best_basket[i]]++;
    }
    solver->work += solver->types + 2 * count + pricing->work;
    return fmin(pricing->best, pricing->floor);
}

double sortie_assigner_price(SortieAssigner *solver, const double *prices) {
    Pricing *pricing = solver->pricing;
    pricing->prices = prices;
    double floor = 0;
    for (int32_t type = 0; type < solver->types; type++) {
        pricing->excess[type] = -solver->left[type];
        floor -= prices[type] * solver->left[type];
    }
    for (int32_t target = 0; target < solver->targets; target++) {
        floor += price_target(solver, target);
    }
    return floor;
}

const double *sortie_assigner_excess(const SortieAssigner *solver) {
    return solver->pricing->excess;
}

// Sets the trial prices. Steps are in proportion to a price, as prices can differ by orders of
// size.
static bool propose(const SortieAssigner *solver, double gain) {
    const Pricing *pricing = solver->pricing;
    double nudge = solver->surviving / solver->weapons / 100; // lets a price leave 0
    double slope = 0;
    for (int32_t type = 0; type < solver->types; type++) {
        double direction = pricing->direction[type];
        bool moves = solver->left[type] > 0 && (direction > 0 || solver->prices[type] > 0);
        pricing->trial[type] =
            moves ? direction * (solver->prices[type] + nudge) / solver->left[type] : 0;
        slope += pricing->trial[type] * direction;
    }
    for (int32_t type = 0; type < solver->types && slope > 0; type++) {
        pricing->trial[type] = fmax(0, solver->prices[type] + gain / slope * pricing->trial[type]);
    }
    return slope > 0;
}

// The volume algorithm (Barahona and Anbil, 2000): steps from the best prices so far, along a
// running mean of the subgradients.
double sortie_assigner_ascend(SortieAssigner *solver, int32_t steps, double *pace) {
    const double freshness = 0.1;
    Pricing *pricing = solver->pricing;
    size_t bytes = (size_t)solver->types * sizeof(double);
    double best = sortie_assigner_price(solver, solver->prices);
    memcpy(pricing->direction, pricing->excess, bytes);
    while (steps-- > 0 && !sortie_assigner_beaten(solver, best) &&
           sortie_assigner_spend(solver, 0) &&
           propose(solver, *pace * (solver->surviving - best))) {
        double floor = sortie_assigner_price(solver, pricing->trial);
        for (int32_t type = 0; type < solver->types; type++) {
            pricing->direction[type] +=
                freshness * (pricing->excess[type] - pricing->direction[type]);
        }
        *pace = fmin(*pace * (floor > best ? 1.1 : 0.95), 2);
        if (floor > best) {
            best = floor;
            memcpy(solver->prices, pricing->trial, bytes);
        }
    }
    return best;
}
