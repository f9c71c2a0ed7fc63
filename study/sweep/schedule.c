#include "study/sweep/schedule.h"

#include <math.h>

#define PROBE_SECONDS 0.002
#define SHORTEST_TASK_SECONDS 0.01
#define LONGEST_TASK_SECONDS 0.5

#define STORING_SECONDS 0.0005 // that the writer spends on a result

// Rounds double in length up to this share, but always hold this much more work than their visits
// cost.
#define LONGEST_SHARE (1.0 / 16)
enum { WORK_PER_VISIT = 60 };

enum {
    WORK_PER_OPENING = 25,       // a cell with less than this left is finished at once
    MOST_ROWS = 20000,           // in one task
    GROWTH = 16,                 // of a task over the last, whose speed may have been luck
    TASKS_PER_WORKER_ROUND = 32, // so that workers finish together
};

// What is known of a cell's speed, and how many of its units have been handed out.
typedef struct Pace {
    int64_t claimed, summed;
    const SortieSavedRun *saved; // those past `claimed`
    float unit_seconds, setup_seconds, reopening_seconds;
    float timed; // the units of the last task; 0 before the first
    bool probing;
    bool held;  // by a worker
    bool whole; // it is to be finished in this visit
} Pace;

struct SortieSchedule {
    const SortieGrid *grid;
    double share; // of its units that each cell is to have by the end of this round
    double task_seconds;
    int64_t cursor; // through the shuffled cells
    int32_t workers, probes;
    int64_t *current; // each worker's cell, or -1
    Pace paces[];
};

SortieSchedule *sortie_schedule_create(const SortieGrid *grid, const SortieCellProgress *progress,
                                       int32_t workers, SortieError *error) {
    size_t bytes = sizeof(SortieSchedule) + (size_t)grid->cell_count * sizeof(Pace) +
                   (size_t)workers * sizeof(int64_t);
    SortieSchedule *schedule = sortie_alloc(1, bytes, error);
    if (!schedule) {
        return NULL;
    }
    schedule->grid = grid;
    schedule->workers = workers;
    schedule->task_seconds = LONGEST_TASK_SECONDS;
    schedule->current = (int64_t *)(schedule->paces + grid->cell_count);
    for (int32_t i = 0; i < workers; i++) {
        schedule->current[i] = -1;
    }
    for (int64_t i = 0; i < grid->cell_count; i++) {
        schedule->paces[i] = (Pace){.claimed = progress[i].next,
                                    .summed = progress[i].summed,
                                    .saved = progress[i].saved,
                                    .unit_seconds = 1};
    }
    return schedule;
}

// A learner's runs go one to a task, so it needs no probe.
static bool needs_probe(const SortieSchedule *schedule, int64_t cell) {
    return schedule->paces[cell].timed == 0 && !sortie_grid_contender(schedule->grid, cell)->learns;
}

// The units that may be claimed in this round.
static int64_t due(const SortieSchedule *schedule, int64_t cell) {
    const Pace *pace = &schedule->paces[cell];
    int64_t target = sortie_grid_wanted(schedule->grid, cell);
    if (!pace->whole && !needs_probe(schedule, cell)) {
        target = (int64_t)ceil(schedule->share * (double)target);
    }
    return pace->probing || target < pace->claimed ? 0 : target - pace->claimed;
}

static SortieSweepTask claim(SortieSchedule *schedule, int64_t cell) {
    Pace *pace = &schedule->paces[cell];
    double count = (double)due(schedule, cell);
    // Episodes that are flown again only for their rows get tasks of their own.
    if (pace->claimed < pace->summed) {
        count = fmin(count, (double)(pace->summed - pace->claimed));
    }
    if (schedule->grid->rows) {
        count = fmin(count, MOST_ROWS);
    }
    if (needs_probe(schedule, cell)) {
        pace->probing = true;
        schedule->probes++;
        return (SortieSweepTask){cell, pace->claimed, (int64_t)count, PROBE_SECONDS};
    }
    double fitting = fmin(schedule->task_seconds / pace->unit_seconds, GROWTH * pace->timed);
    if (sortie_grid_contender(schedule->grid, cell)->learns) {
        fitting = 1;
    }
    // What is due is cut into tasks of equal size.
    SortieSweepTask task = {cell, pace->claimed, (int64_t)ceil(count / ceil(count / ceil(fitting))),
                            0};
    pace->claimed += task.count;
    for (; pace->saved && pace->saved->run == pace->claimed; pace->saved = pace->saved->next) {
        pace->claimed++;
    }
    return task;
}

static int64_t find_free_cell(SortieSchedule *schedule) {
    const SortieGrid *grid = schedule->grid;
    while (schedule->cursor < grid->cell_count) {
        int64_t place = schedule->cursor++;
        int64_t cell =
            sortie_grid_shuffled(grid, place / grid->contender_count) * grid->contender_count +
            place % grid->contender_count;
        if (!schedule->paces[cell].held && due(schedule, cell) > 0) {
            return cell;
        }
    }
    return -1;
}

// The cell that would keep its worker longest, if that is worth opening it again.
static int64_t find_cell_to_join(const SortieSchedule *schedule) {
    int64_t longest = -1;
    double most = 0;
    for (int32_t worker = 0; worker < schedule->workers; worker++) {
        int64_t cell = schedule->current[worker];
        if (cell >= 0) {
            const Pace *pace = &schedule->paces[cell];
            double gain = (double)due(schedule, cell) * pace->unit_seconds - pace->setup_seconds;
            longest = gain > most ? cell : longest;
            most = fmax(most, gain);
        }
    }
    return longest;
}

// False if no cell could use another round now.
static bool start_round(SortieSchedule *schedule) {
    double work = 0;
    double visits = 0;
    for (int64_t cell = 0; cell < schedule->grid->cell_count && schedule->share < 1; cell++) {
        const Pace *pace = &schedule->paces[cell];
        int64_t wanted = sortie_grid_wanted(schedule->grid, cell);
        if (pace->claimed < wanted && !pace->probing && !pace->whole) {
            work += pace->unit_seconds * (double)wanted;
            visits += STORING_SECONDS + pace->reopening_seconds;
        }
    }
    if (work == 0) {
        return false;
    }
    // The round's length, with no stub of a round left at the end.
    double step = fmin(schedule->share, LONGEST_SHARE);
    step = fmin(fmax(step, WORK_PER_VISIT * visits / work), 1);
    schedule->share = schedule->share + 1.5 * step < 1 ? schedule->share + step : 1;
    // Tasks shorten towards the end of the sweep.
    double even = work * fmax(step, 1 - schedule->share) / schedule->workers;
    schedule->task_seconds =
        fmin(fmax(even / TASKS_PER_WORKER_ROUND, SHORTEST_TASK_SECONDS), LONGEST_TASK_SECONDS);
    schedule->cursor = 0;
    return true;
}

SortieTurn sortie_schedule_next(SortieSchedule *schedule, int32_t worker, SortieSweepTask *task) {
    int64_t cell = schedule->current[worker];
    if (cell >= 0 && due(schedule, cell) == 0) {
        schedule->paces[cell].held = false;
        schedule->current[worker] = cell = -1;
    }
    while (cell < 0) {
        cell = find_free_cell(schedule);
        cell = cell < 0 ? find_cell_to_join(schedule) : cell;
        if (cell < 0 && !start_round(schedule)) {
            return schedule->probes > 0 ? SORTIE_TURN_WAIT : SORTIE_TURN_END;
        }
    }
    schedule->current[worker] = cell;
    schedule->paces[cell].held = true;
    *task = claim(schedule, cell);
    return SORTIE_TURN_WORK;
}

void sortie_schedule_note(SortieSchedule *schedule, const SortieTaskResult *result) {
    Pace *pace = &schedule->paces[result->task.cell];
    int64_t wanted = sortie_grid_wanted(schedule->grid, result->task.cell);
    if (result->done > 0) {
        pace->timed = (float)result->done;
        pace->unit_seconds = (float)fmax(result->seconds / (double)result->done, 1e-9);
    }
    pace->setup_seconds = fmaxf(pace->setup_seconds, (float)result->setup_seconds);
    pace->reopening_seconds = (float)result->reopening_seconds;
    if (pace->probing) {
        pace->probing = false;
        schedule->probes--;
        pace->claimed += result->done;
    }
    double opening = fmaxf(pace->setup_seconds, pace->reopening_seconds);
    pace->whole |= (double)(wanted - pace->claimed) * pace->unit_seconds <
                   WORK_PER_OPENING * opening + PROBE_SECONDS;
    if (result->status != SORTIE_OK) {
        pace->claimed = wanted;
    }
}
