// SAM sites against airborne UAVs. UAVs are sorted into a grid, so a site meets only those near it.
#include "agents/tick.h"

#include <string.h>

enum { FEWEST_SITES_FOR_GRID = 8 };

// Square cells over the midpoints of the stretches.
typedef struct Grid {
    SortiePoint low;
    double cells_per_length;
    double reach; // no point of a stretch is farther from its midpoint along either axis
    int32_t side;
} Grid;

static double larger(double first, double second) {
    return first > second ? first : second;
}

static SortiePoint midpoint(const Stretch *stretch) {
    return (SortiePoint){(stretch->from.x + stretch->to.x) / 2,
                         (stretch->from.y + stretch->to.y) / 2};
}

static int32_t cell_along(const Grid *grid, double offset) {
    double cell = offset * grid->cells_per_length;
    return cell >= grid->side ? grid->side - 1 : cell > 0 ? (int32_t)cell : 0;
}

static Grid fit_grid(const Tick *tick, const int32_t *airborne, int32_t count) {
    Grid grid = {.low = {INFINITY, INFINITY}, .side = (int32_t)sqrt(count)};
    SortiePoint high = {-INFINITY, -INFINITY};
    for (int32_t i = 0; i < count; i++) {
        const Stretch *stretch = &tick->room->stretches[airborne[i]];
        SortiePoint middle = midpoint(stretch);
        grid.low = (SortiePoint){-larger(-grid.low.x, -middle.x), -larger(-grid.low.y, -middle.y)};
        high = (SortiePoint){larger(high.x, middle.x), larger(high.y, middle.y)};
        grid.reach = larger(grid.reach, fabs(stretch->to.x - middle.x));
        grid.reach = larger(grid.reach, fabs(stretch->to.y - middle.y));
    }
    grid.cells_per_length = grid.side / larger(1, larger(high.x - grid.low.x, high.y - grid.low.y));
    return grid;
}

// Most stretches start or end at a node, which spares the arithmetic.
static Stretch stretch_of(const Tick *tick, int32_t index) {
    const SortieUavState *uav = &sortie_state_uavs(tick->state)[index];
    const SortieNode *start = &tick->mission->nodes[uav->node];
    Stretch stretch = {.from = {start->x, start->y}, .to = {start->x, start->y}};
    if (uav->task == SORTIE_FLYING) {
        const SortieNode *goal = &tick->mission->nodes[uav->goal];
        if (uav->spent > 0) {
            stretch.from = sortie_uav_position(tick->mission, tick->state, index, 0);
        }
        stretch.to = uav->left > 1 ? sortie_uav_position(tick->mission, tick->state, index, 1)
                                   : (SortiePoint){goal->x, goal->y};
    }
    return stretch;
}

// Fills in `stretches`, lists the UAVs that have one in `airborne`, and returns how many they are.
static int32_t list_airborne(const Tick *tick, int32_t *airborne) {
    int32_t count = 0;
    for (int32_t index = 0; index < tick->mission->uav_count; index++) {
        if (sortie_uav_airborne(&sortie_state_uavs(tick->state)[index])) {
            tick->room->stretches[index] = stretch_of(tick, index);
            airborne[count++] = index;
        }
    }
    return count;
}

// Fills `by_cell`, in which cell c then runs from cell_starts[c] to cell_starts[c + 1].
static Grid sort_into_grid(const Tick *tick) {
    int32_t *airborne = tick->room->in_range;
    int32_t count = list_airborne(tick, airborne);
    int32_t *starts = tick->room->cell_starts;
    Grid grid = fit_grid(tick, airborne, count);
    int32_t cells = grid.side * grid.side;
    memset(starts, 0, ((size_t)cells + 2) * sizeof *starts);
    for (int32_t i = 0; i < count; i++) {
        Stretch *stretch = &tick->room->stretches[airborne[i]];
        SortiePoint middle = midpoint(stretch);
        stretch->cell = cell_along(&grid, middle.y - grid.low.y) * grid.side +
                        cell_along(&grid, middle.x - grid.low.x);
        starts[stretch->cell + 2]++;
    }
    for (int32_t cell = 0; cell < cells; cell++) {
        starts[cell + 2] += starts[cell + 1];
    }
    for (int32_t i = 0; i < count; i++) {
        tick->room->by_cell[starts[tick->room->stretches[airborne[i]].cell + 1]++] = airborne[i];
    }
    return grid;
}

// Adds to the `count` UAVs of `in_range` those of a run of `by_cell` that the site covers.
static inline int32_t add_covered(const Tick *tick, const SortieSam *sam, int32_t start,
                                  int32_t end, int32_t count) {
    for (int32_t i = start; i < end; i++) {
        int32_t index = tick->room->by_cell[i];
        const Stretch *stretch = &tick->room->stretches[index];
        if (sortie_sam_covers(sam, stretch->from, stretch->to) &&
            sortie_uav_airborne(&sortie_state_uavs(tick->state)[index])) {
            tick->room->in_range[count++] = index;
        }
    }
    return count;
}

// Fills `in_range` from the cells near the site, and returns how many UAVs it holds.
static int32_t search_grid(const Tick *tick, const Grid *grid, const SortieSam *sam) {
    double reach =
        (sam->range + grid->reach + 1e-9) * 1.001 + 1e-12 * (fabs(sam->x) + fabs(sam->y));
    int32_t left = cell_along(grid, sam->x - reach - grid->low.x);
    int32_t right = cell_along(grid, sam->x + reach - grid->low.x);
    int32_t top = cell_along(grid, sam->y + reach - grid->low.y);
    int32_t count = 0;
    for (int32_t row = cell_along(grid, sam->y - reach - grid->low.y); row <= top; row++) {
        const int32_t *starts = tick->room->cell_starts + row * grid->side;
        count = add_covered(tick, sam, starts[left], starts[right + 1], count);
    }
    return count;
}

static void weasels_fire(Tick *tick, int32_t site, uint8_t *current, int32_t count) {
    const SortieSam *sam = &tick->mission->sams[site];
    const SortieChance *chance = &tick->stepper->chance;
    SortieVolley volley = {0};
    SortieEntity first = NOBODY;
    for (int32_t i = 0; i < count; i++) {
        int32_t index = tick->room->in_range[i];
        const SortieUav *uav = &tick->mission->uavs[index];
        if (sortie_state_uavs(tick->state)[index].shots > 0 && sortie_uav_can_suppress(uav, sam)) {
            tick_spend_shot(tick, index, SORTIE_THREAT_ENGAGE, SAM(site));
            sortie_volley_add(&volley, chance, SORTIE_DRAW_SUPPRESS, index, site,
                              sortie_odds_for(&sam->suppress, uav->type));
            first = first.automaton ? first : UAV(index);
        }
    }
    if (first.automaton) {
        bool hit = sortie_volley_hits(&volley, chance, SORTIE_DRAW_SUPPRESS, site);
        tick_fire(tick, SAM(site), current, SORTIE_THREAT_ENGAGE,
                  hit ? SORTIE_SUPPRESSED : SORTIE_SURVIVES, first, 0);
    }
}

static void site_fires(Tick *tick, int32_t site, uint8_t *current, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        int32_t index = tick->room->in_range[i];
        SortieUavState *uav = &sortie_state_uavs(tick->state)[index];
        double kill =
            sortie_odds_for(&tick->mission->sams[site].kill, tick->mission->uavs[index].type);
        if (kill <= 0) {
            continue;
        }
        tick_fire(tick, SAM(site), current, SORTIE_THREAT_ENGAGE, SORTIE_FIRES, UAV(index), 0);
        if (sortie_chance_holds(&tick->stepper->chance, SORTIE_DRAW_KILL, site, index, kill)) {
            tick_lose(tick, index, SORTIE_THREAT_ENGAGE, SAM(site));
        } else {
            tick_fire(tick, UAV(index), &uav->phase, SORTIE_THREAT_ENGAGE, shots_outcome(uav),
                      SAM(site), 0);
        }
    }
}

static void meet(Tick *tick, int32_t site, uint8_t *current, int32_t count) {
    if (count > 0) {
        weasels_fire(tick, site, current, count);
        if (*current == SORTIE_SAM_ACTIVE) {
            site_fires(tick, site, current, count);
        }
    }
}

void sortie_tick_threats(Tick *tick) {
    const SortieMission *mission = tick->mission;
    uint8_t *sams = sortie_state_sams(mission, tick->state);
    if (!memchr(sams, SORTIE_SAM_ACTIVE, (size_t)mission->sam_count)) {
        return;
    }
    bool gridded = mission->sam_count >= FEWEST_SITES_FOR_GRID;
    Grid grid = gridded ? sort_into_grid(tick) : (Grid){0};
    int32_t airborne = gridded ? 0 : list_airborne(tick, tick->room->by_cell);
    for (int32_t site = 0; site < mission->sam_count; site++) {
        if (sams[site] == SORTIE_SAM_ACTIVE) {
            const SortieSam *sam = &mission->sams[site];
            meet(tick, site, &sams[site],
                 gridded ? search_grid(tick, &grid, sam) : add_covered(tick, sam, 0, airborne, 0));
        }
    }
}
