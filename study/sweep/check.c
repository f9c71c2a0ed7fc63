#include "study/sweep/sweep.h"
#include "study/sweep/worker.h"

enum { MOST_BLAMED = 5 };

typedef struct Check {
    const SortieSweepWriter *writer;
    SortieControl control;
    pthread_mutex_t lock;
    int64_t claimed;
    int64_t first_bad; // a situation, or their count
    SortieError error;
} Check;

// Long work asks whether to go on, and by then its input has been accepted.
static bool stop_at_once(void *context, const char *unit, double done, double total) {
    (void)context, (void)unit, (void)done, (void)total;
    return false;
}

// Any failure but bad input is the cell's own, and will be recorded when it runs.
static bool check_contender(const SortieGrid *grid, int64_t cell, const SortieModel *world,
                            const SortieSetup *setup, SortieError *error) {
    const SortieContender *contender = sortie_grid_contender(grid, cell);
    SortieError cause = {0};
    if (contender->learns) {
        SortieLesson lesson = sortie_grid_lesson(grid, cell, world, setup);
        sortie_training_close(sortie_training_open(&lesson, 0, &cause));
    } else {
        sortie_planner_free(sortie_planner_create(setup, contender->spec, &cause));
    }
    if (cause.status == SORTIE_BAD_INPUT) {
        sortie_error_move(error, &cause);
        return sortie_grid_blame(grid, cell, "in this cell", error);
    }
    sortie_error_clear(&cause);
    return true;
}

static void check_situation(const Check *check, int64_t situation, SortieError *error) {
    const SortieGrid *grid = check->writer->grid;
    SortieScenario scenario = {0};
    SortieSetup setup = {0};
    int32_t blamed = 0;
    for (int32_t i = 0; i < grid->contender_count && blamed < MOST_BLAMED; i++) {
        int64_t cell = situation * grid->contender_count + i;
        if (check->writer->progress[cell].summed > 0) {
            continue;
        }
        if (!scenario.world) {
            if (!sortie_grid_load(grid, cell, &scenario, error)) {
                sortie_grid_blame(grid, cell, "in this cell", error);
                return;
            }
            SortieControl brief = {1, check->control.memory, stop_at_once, NULL};
            setup = sortie_scenario_setup_with(&scenario, grid->seed, brief);
        }
        blamed += !check_contender(grid, cell, scenario.world, &setup, error);
    }
    sortie_scenario_free(&scenario);
}

// Situations are claimed in order, so the first bad one is always found.
static void work(void *context, int32_t worker) {
    (void)worker;
    Check *check = context;
    double total = (double)check->writer->grid->situation_count;
    pthread_mutex_lock(&check->lock);
    while (check->claimed < check->first_bad) {
        int64_t situation = check->claimed++;
        SortieError error = {0};
        pthread_mutex_unlock(&check->lock);
        if (sortie_control_continue(&check->control, "checked", (double)situation, total, &error)) {
            check_situation(check, situation, &error);
        }
        pthread_mutex_lock(&check->lock);
        if (error.count > 0 && situation < check->first_bad) {
            check->first_bad = situation;
            sortie_error_clear(&check->error);
            sortie_error_move(&check->error, &error);
        }
        sortie_error_clear(&error);
    }
    pthread_mutex_unlock(&check->lock);
}

bool sortie_sweep_check(const SortieSweepWriter *writer, SortieControl control,
                        SortieError *error) {
    Check check = {writer, control, PTHREAD_MUTEX_INITIALIZER,
                   .first_bad = writer->grid->situation_count};
    sortie_parallel(control.threads, work, &check);
    return check.error.count == 0 || sortie_error_move(error, &check.error);
}
