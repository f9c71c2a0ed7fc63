#include "study/sweep/sweep.h"
#include "study/sweep/worker.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SITUATIONS = 12, MOST_CONTENDERS = 24 };
#define ALL_SECONDS 1.5        // shared among the cells that are timed
#define PATIENCE_SECONDS 2.0   // for a cell's set-up or first episode
#define STORING_SECONDS 0.0002 // for each cell

typedef struct Timer {
    const SortieSweepWriter *writer;
    SortieControl outer;
    SortieWorker worker;
    double slice; // for each cell
    double deadline;
    SortieSweepEstimate *estimate;
} Timer;

static bool in_time(void *context, const char *unit, double done, double total) {
    (void)unit, (void)done, (void)total;
    const Timer *timer = context;
    return sortie_seconds() < timer->deadline &&
           (!timer->outer.progress || timer->outer.progress(timer->outer.context, NULL, 0, 0));
}

// The first probe warms the caches, and the second gives the speed.
static double time_planner(Timer *timer, int64_t cell, int64_t left) {
    double began = sortie_seconds();
    double rest = 0;
    for (int64_t probes = 0, done = 0, going = true; probes < 2 && done < left && going; probes++) {
        SortieSweepTask task = {cell, done, left - done, timer->slice / 2};
        SortieTaskResult *result = sortie_worker_perform(&timer->worker, task);
        going = result && result->status == SORTIE_OK;
        if (result && result->done > 0) {
            done += result->done;
            rest = (double)(left - done) * result->seconds / (double)result->done;
        }
        timer->estimate->at_least |= result && done == 0 && result->status == SORTIE_INTERRUPTED;
        free(result);
    }
    return sortie_seconds() - began + rest + STORING_SECONDS;
}

// Trains for a moment and judges once.
static double time_run(Timer *timer, const SortieLesson *lesson, SortieError *error) {
    int64_t points[SORTIE_MAX_CURVE_POINTS];
    SortieCurvePoint point;
    double began = sortie_seconds();
    SortieTraining *training = sortie_training_open(lesson, 0, error);
    double opened = sortie_seconds();
    double per_step = 0;
    int64_t step = 0;
    for (double now = opened; training && step < lesson->steps && now < opened + timer->slice;) {
        int64_t more = step + 16 < lesson->steps - step ? step + 16 : lesson->steps - step;
        step += more;
        if (!sortie_training_advance(training, step, error)) {
            break;
        }
        per_step = (sortie_seconds() - now) / (double)more;
        now = sortie_seconds();
    }
    double trained = sortie_seconds();
    if (error->count == 0) {
        sortie_training_judge(training, &point, error);
    }
    double judging = (sortie_seconds() - trained) * sortie_lesson_points(lesson, points);
    sortie_training_close(training);
    return trained - began + per_step * (double)(lesson->steps - step) + judging;
}

static double time_learner(Timer *timer, int64_t cell, int64_t left) {
    SortieCellCache *cache = timer->worker.cache;
    SortieError error = {0};
    SortieCellUse *use = sortie_cache_take(cache, cell, &error);
    double seconds = 0;
    if (use) {
        SortieLesson lesson =
            sortie_grid_lesson(cache->grid, cell, use->cell->scenario.world, &use->cell->setup);
        seconds = time_run(timer, &lesson, &error);
    }
    timer->estimate->at_least |= error.status == SORTIE_INTERRUPTED;
    sortie_cache_give_back(cache, use, true);
    sortie_error_clear(&error);
    timer->estimate->longest_run = fmax(timer->estimate->longest_run, seconds);
    return seconds * (double)left;
}

// The mean seconds of a contender's unfinished cells, from the first few in the shuffle.
static double time_contender(Timer *timer, int32_t contender, int32_t situations) {
    const SortieGrid *grid = timer->writer->grid;
    double began = sortie_seconds();
    double seconds = 0;
    int32_t timed = 0;
    for (int64_t place = 0; place < grid->situation_count && timed < situations &&
                            sortie_seconds() < began + 4 * situations * timer->slice;
         place++) {
        int64_t cell = sortie_grid_shuffled(grid, place) * grid->contender_count + contender;
        int64_t left = sortie_sweep_writer_left(timer->writer, cell);
        if (left > 0) {
            timer->deadline = sortie_seconds() + PATIENCE_SECONDS;
            seconds += grid->contenders[contender].learns ? time_learner(timer, cell, left)
                                                          : time_planner(timer, cell, left);
            timer->worker.keeps = false;
            timed++;
        }
    }
    return timed > 0 ? seconds / timed : NAN;
}

bool sortie_sweep_estimate(const SortieSweepWriter *writer, SortieControl control,
                           SortieSweepEstimate *estimate, SortieError *error) {
    const SortieGrid *grid = writer->grid;
    int32_t stride = (grid->contender_count + MOST_CONTENDERS - 1) / MOST_CONTENDERS;
    int32_t situations = (int32_t)fmin((double)grid->situation_count, MOST_SITUATIONS);
    Timer timer = {writer, control, .estimate = estimate,
                   .slice = fmin(ALL_SECONDS * stride / grid->contender_count / situations, 0.1)};
    SortieCellCache cache =
        sortie_cache_open(grid, (SortieControl){1, control.memory, in_time, &timer}, 1);
    timer.worker.cache = &cache;
    *estimate = (SortieSweepEstimate){0};
    double each = NAN;
    bool going = true;
    // Of many contenders, each that is timed stands for those that follow it.
    for (int32_t i = 0; i < grid->contender_count && going; i++) {
        if (i % stride == 0 || isnan(each) ||
            grid->contenders[i].learns != grid->contenders[i - 1].learns) {
            each = time_contender(&timer, i, situations);
        }
        for (int64_t cell = i; cell < grid->cell_count; cell += grid->contender_count) {
            estimate->seconds +=
                sortie_sweep_writer_left(writer, cell) > 0 && !isnan(each) ? each : 0;
        }
        going = sortie_control_continue(&control, "timed", i, grid->contender_count, error);
    }
    sortie_worker_close(&timer.worker);
    sortie_cache_close(&cache);
    return going;
}
