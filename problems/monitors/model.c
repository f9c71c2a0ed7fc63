#include "problems/monitors/monitors.h"

#include <string.h>

static void read_numbers(const SortieValue *list, SortieRange range, double *numbers) {
    for (SortieValue number = sortie_first(list); number.json; sortie_next(&number)) {
        numbers[number.index] = sortie_read_number(&number, NULL, range, SORTIE_REQUIRED);
    }
}

static void read_matrix(const SortieValue *entry, int32_t levels, double *cumulative) {
    SortieValue matrix = sortie_read_list(entry, "transition", levels, levels);
    for (SortieValue row = sortie_first(&matrix); row.json;
         sortie_next(&row), cumulative += levels) {
        int64_t faults = row.reader->error->count;
        SortieValue chances = sortie_read_list(&row, NULL, levels, levels);
        read_numbers(&chances, SORTIE_CHANCE, cumulative);
        for (int32_t to = 1; to < levels; to++) {
            cumulative[to] += cumulative[to - 1];
        }
        double sum = cumulative[levels - 1];
        if (row.reader->error->count == faults && sortie_problem_check_sum(&row, sum, "this row")) {
            for (int32_t to = 0; to < levels; to++) {
                cumulative[to] /= sum;
            }
        }
    }
}

static void read_monitors(SortieMonitors *problem, const SortieValue *top) {
    SortieArena *arena = &problem->model.arena;
    SortieValue list = sortie_read_list(top, "monitors", 1, SORTIE_MAX_MONITORS);
    SortieIds ids;
    sortie_ids_create(&ids, "monitor", list.count, arena);
    double costs[SORTIE_MAX_MONITORS] = {0};
    double dearest = 0;
    for (SortieValue entry = sortie_first(&list); entry.json; sortie_next(&entry)) {
        SortieMonitor *monitor = &problem->monitors[problem->count++];
        size_t levels = (size_t)problem->levels;
        monitor->cumulative = sortie_arena_alloc(arena, levels * levels, sizeof(double));
        if (arena->failed) {
            return;
        }
        sortie_read_entry(&entry, SORTIE_KEYS("id", "cost", "transition"));
        monitor->id = sortie_read_id(&entry, "id", &ids);
        costs[entry.index] =
            sortie_read_number(&entry, "cost", SORTIE_NOT_NEGATIVE, SORTIE_REQUIRED);
        dearest = fmax(dearest, costs[entry.index]);
        read_matrix(&entry, problem->levels, monitor->cumulative);
    }
    for (int32_t i = 0; i < problem->count; i++) {
        problem->monitors[i].saving = dearest - costs[i];
    }
}

static SortieModel *load(SortieReader *reader, const cJSON *root, const SortieModel *truth) {
    static const SortieTally consulted = {.name = "consulted"};
    (void)truth;
    SortieValue top =
        sortie_read_top(reader, root, SORTIE_KEYS("discount", "levels", "rewards", "monitors"));
    SortieMonitors *problem = sortie_problem_create(&sortie_kind_monitors, &top, sizeof *problem);
    if (!problem) {
        return NULL;
    }
    problem->discount = sortie_read_number(&top, "discount", SORTIE_CHANCE, 1);
    SortieValue levels = sortie_read_list(&top, "levels", 1, SORTIE_MAX_LEVELS);
    problem->levels = levels.count;
    read_numbers(&levels, SORTIE_ANY, problem->confidence);
    if (levels.count > 0) {
        SortieValue rewards = sortie_read_list(&top, "rewards", levels.count, levels.count);
        read_numbers(&rewards, SORTIE_ANY, problem->rewards);
        read_monitors(problem, &top);
    }
    problem->model.horizon = 2 * problem->count + 1;
    problem->model.state_size = sizeof(SortieMonitorsState);
    problem->model.tallies = &consulted;
    problem->model.tally_count = 1;
    return sortie_problem_finish(&problem->model, reader);
}

static void start(const SortieModel *model, void *state) {
    for (int32_t i = 0; i < ((const SortieMonitors *)model)->count; i++) {
        ((SortieMonitorsState *)state)->line[i] = (uint8_t)i;
    }
}

static int32_t count_choices(const SortieModel *model, const void *bytes, int32_t *choices) {
    const SortieMonitorsState *state = bytes;
    int32_t count = ((const SortieMonitors *)model)->count;
    choices[0] = state->placed < count ? count - state->placed : 1 + (state->consulted < count);
    return 1;
}

static double step(SortieStepper *stepper, void *bytes, const int32_t *orders, int32_t until) {
    (void)until;
    const SortieMonitors *problem = (const SortieMonitors *)stepper->model;
    SortieMonitorsState *state = bytes;
    stepper->chance.tick = state->clock.tick++;
    if (state->placed < problem->count) {
        uint8_t *rest = state->line + state->placed++;
        uint8_t chosen = rest[orders[0]];
        memmove(rest + 1, rest, (size_t)orders[0]);
        rest[0] = chosen;
        return 0;
    }
    double weight = pow(problem->discount, state->consulted);
    if (orders[0] == SORTIE_STOP) {
        state->clock.over = SORTIE_ENDED;
        return weight * problem->rewards[state->level];
    }
    int32_t next = state->line[state->consulted++];
    const SortieMonitor *monitor = &problem->monitors[next];
    state->level =
        (uint16_t)sortie_chance_pick(&stepper->chance, 0, next, 0, problem->levels,
                                     monitor->cumulative + state->level * problem->levels);
    stepper->tallies[0]++;
    return weight * monitor->saving;
}

static void order_name(const SortieModel *model, const void *bytes, int32_t agent, int32_t order,
                       SortieText *name) {
    (void)agent;
    const SortieMonitors *problem = (const SortieMonitors *)model;
    const SortieMonitorsState *state = bytes;
    if (state->placed < problem->count) {
        sortie_text_printf(name, "line up %s",
                           problem->monitors[state->line[state->placed + order]].id);
    } else if (order == SORTIE_CONSULT) {
        sortie_text_printf(name, "consult %s", problem->monitors[state->line[state->consulted]].id);
    } else {
        sortie_text_printf(name, "stop");
    }
}

static void find_stakes(const SortieModel *model, bool random_orders, SortieStakes *stakes) {
    const SortieMonitors *problem = (const SortieMonitors *)model;
    bool uncertain = random_orders;
    for (int32_t i = 0; i < problem->count; i++) {
        const double *cumulative = problem->monitors[i].cumulative;
        for (int32_t k = 0; k < problem->levels * problem->levels; k++) {
            uncertain |= cumulative[k] > 0 && cumulative[k] < 1;
        }
    }
    double lowest = INFINITY;
    for (int32_t level = 0; level < problem->levels; level++) {
        lowest = fmin(lowest, problem->rewards[level]);
    }
    for (int32_t level = 0; level < problem->levels; level++) {
        sortie_stakes_add(stakes, problem->rewards[level] - lowest, uncertain);
    }
}

const SortieKind sortie_kind_monitors = {
    .name = "monitors",
    .summary = "which sensors to consult, in what order, and when to stop",
    .load = load,
    .believable = SORTIE_KEYS("rewards", "cost", "transition"),
    .start = start,
    .choices = count_choices,
    .step = step,
    .agent_name = sortie_problem_agent_name,
    .order_name = order_name,
    .stakes = find_stakes,
    .purposes = SORTIE_KEYS("level"),
};
