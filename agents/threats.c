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

// Fills `by_cell`, in which cell c then runs from cell_starts[c] to cell_starts[c + 1].
static Grid sort_into_grid(Tick *tick) {
    const SortieMission *mission = tick->mission;
    bool one_cell = mission->sam_count < FEWEST_SITES_FOR_GRID;
    int32_t *airborne = one_cell ? tick->room->by_cell : tick->room->in_range;
    int32_t count = 0;
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (sortie_uav_airborne(&sortie_state_uavs(tick->state)[index])) {
            tick->room->stretches[index].from = sortie_uav_position(mission, tick->state, index, 0);
            tick->room->stretches[index].to = sortie_uav_position(mission, tick->state, index, 1);
            airborne[count++] = index;
        }
    }
    int32_t *starts = tick->room->cell_starts;
    if (one_cell) {
        starts[1] = count;
        return (Grid){.side = 1};
    }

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

// Fills `in_range` with the UAVs that are still airborne, and returns how many.
static int32_t find_in_range(Tick *tick, const Grid *grid, const SortieSam *sam) {
    double reach =
        (sam->range + grid->reach + 1e-9) * 1.001 + 1e-12 * (fabs(sam->x) + fabs(sam->y));
    int32_t left = cell_along(grid, sam->x - reach - grid->low.x);
    int32_t right = cell_along(grid, sam->x + reach - grid->low.x);
    int32_t top = cell_along(grid, sam->y + reach - grid->low.y);
    int32_t count = 0;
    for (int32_t row = cell_along(grid, sam->y - reach - grid->low.y); row <= top; row++) {
        const int32_t *starts = tick->room->cell_starts + row * grid->side;
        for (int32_t i = starts[left]; i < starts[right + 1]; i++) {
            int32_t index = tick->room->by_cell[i];
            if (sortie_uav_airborne(&sortie_state_uavs(tick->state)[index]) &&
                sortie_sam_covers(sam, tick->room->stretches[index].from,
                                  tick->room->stretches[index].to)) {
                tick->room->in_range[count++] = index;
            }
        }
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

void sortie_tick_threats(Tick *tick) {
    uint8_t *sams = sortie_state_sams(tick->mission, tick->state);
    Grid grid = sort_into_grid(tick);
    for (int32_t site = 0; site < tick->mission->sam_count; site++) {
        if (sams[site] != SORTIE_SAM_ACTIVE) {
            continue;
        }
        int32_t count = find_in_range(tick, &grid, &tick->mission->sams[site]);
        weasels_fire(tick, site, &sams[site], count);
        if (sams[site] == SORTIE_SAM_ACTIVE) {
            site_fires(tick, site, &sams[site], count);
        }
    }
}
