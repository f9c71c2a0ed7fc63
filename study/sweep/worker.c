#include "study/sweep/worker.h"

#include "study/results.h"

#include <stdlib.h>
#include <string.h>

// How often a task looks at the clock and asks whether to go on.
#define POLL_SECONDS 0.0002

SortieLesson sortie_grid_lesson(const SortieGrid *grid, int64_t cell, const SortieModel *world,
                                const SortieSetup *setup) {
    SortieLesson lesson =
        sortie_lesson_defaults(world, setup, sortie_grid_contender(grid, cell)->spec);
    lesson.steps = grid->steps;
    return lesson;
}

static void train(SortieWorker *worker, SortieTaskResult *result) {
    SortieCellUse *use = worker->use;
    SortieLesson lesson = sortie_grid_lesson(worker->cache->grid, result->task.cell,
                                             use->cell->scenario.world, &use->cell->setup);
    SortieLearned learned = {0};
    if (sortie_learn_run(&lesson, result->task.first, &learned, &use->error)) {
        sortie_text_append(&worker->body, (const char *)&learned, sizeof learned);
        result->done = 1;
    }
}

// A row holds the running totals of the task, which the writer takes apart.
static void pack_row(SortieText *rows, const SortieCellUse *use) {
    const SortieEpisode *episode = &use->episode;
    sortie_pack_number(rows, episode->total);
    sortie_pack_integer(rows, sortie_clock(episode->state)->tick);
    for (int32_t i = 0, count = sortie_model_figures(episode->stepper.model); i < count; i++) {
        sortie_pack_integer(rows, episode->stepper.tallies[i]);
    }
    for (int32_t i = 0, count = sortie_results_counters(use->cell->planner); i < count; i++) {
        sortie_pack_integer(rows, episode->pilot.counters[i]);
    }
}

static void pack_figure(SortieText *body, const char *group, const char *name, int64_t total) {
    if (group) {
        sortie_text_append(body, group, strlen(group));
        sortie_text_append(body, ".", 1);
    }
    sortie_pack_string(body, name);
    sortie_pack_integer(body, total);
}

static void pack_figures(SortieText *body, const SortieCellUse *use) {
    const SortieModel *world = use->cell->scenario.world;
    const SortiePlanner *planner = use->cell->planner;
    const int64_t *tallies = use->episode.stepper.tallies;
    int32_t ungrouped = sortie_model_figures(world);
    int32_t counters = sortie_results_counters(planner);
    sortie_pack_string(body, planner->spec);
    sortie_pack_integer(body, world->tally_count + counters);
    sortie_pack_integer(body, ungrouped + counters);
    for (int32_t i = 0; i < ungrouped; i++) {
        pack_figure(body, NULL, world->tallies[i].name, tallies[i]);
    }
    for (int32_t i = 0; i < counters; i++) {
        pack_figure(body, NULL, planner->type->counters[i], use->episode.pilot.counters[i]);
    }
    for (int32_t i = ungrouped; i < world->tally_count; i++) {
        pack_figure(body, world->tallies[i].group, world->tallies[i].name, tallies[i]);
    }
}

// False if an episode broke off, which leaves the tallies of no use.
static bool fly_episodes(SortieWorker *worker, SortieTaskResult *result) {
    const SortieGrid *grid = worker->cache->grid;
    const SortieSweepTask *task = &result->task;
    SortieCellUse *use = worker->use;
    double began = sortie_seconds();
    double polled = began;
    // The episodes between polls double until they take long enough.
    for (int64_t stride = 1, poll_at = 1; result->done < task->count;) {
        sortie_episode_begin(&use->episode, grid->seed, task->first + result->done);
        if (!sortie_episode_finish(&use->episode)) {
            return false;
        }
        sortie_sample_add(worker->sample, &use->episode);
        if (grid->rows) {
            pack_row(&worker->rows, use);
        }
        if (++result->done == poll_at) {
            double now = sortie_seconds();
            if ((task->seconds > 0 && now - began > task->seconds) ||
                !sortie_control_continue(&worker->cache->control, NULL, 0, 0, &use->error)) {
                break;
            }
            stride *= now - polled < POLL_SECONDS ? 2 : 1;
            poll_at += stride;
            polled = now;
        }
    }
    return true;
}

static void fly(SortieWorker *worker, SortieTaskResult *result) {
    SortieEpisode *episode = &worker->use->episode;
    memset(episode->stepper.tallies, 0,
           (size_t)episode->stepper.model->tally_count * sizeof *episode->stepper.tallies);
    memset(episode->pilot.counters, 0, sizeof episode->pilot.counters);
    episode->decisions = 0;
    sortie_sample_start(worker->sample, result->task.first);
    sortie_text_clear(&worker->rows);
    if (!fly_episodes(worker, result)) {
        result->done = worker->use->error.status == SORTIE_INTERRUPTED ? 0 : result->done;
        return;
    }
    worker->sample->summary.decisions = episode->decisions;
    pack_figures(&worker->body, worker->use);
    sortie_sample_pack(worker->sample, &worker->body);
    sortie_text_append(&worker->body, sortie_text_string(&worker->rows), worker->rows.length);
}

static bool open_cell(SortieWorker *worker, SortieTaskResult *result, SortieError *error) {
    if (!worker->sample) {
        worker->sample = sortie_alloc(1, sizeof *worker->sample, error);
    }
    if (worker->sample && !(worker->use && worker->use->cell->index == result->task.cell)) {
        sortie_cache_give_back(worker->cache, worker->use, !worker->keeps);
        double began = sortie_seconds();
        worker->use = sortie_cache_take(worker->cache, result->task.cell, error);
        result->setup_seconds = sortie_seconds() - began;
    }
    return worker->sample && worker->use;
}

static void perform(SortieWorker *worker, SortieTaskResult *result, SortieError *error) {
    double began = sortie_seconds();
    if (worker->use->cell->planner) {
        fly(worker, result);
    } else {
        train(worker, result);
    }
    result->seconds = sortie_seconds() - began;
    if (worker->body.failed || worker->rows.failed) {
        sortie_text_free(&worker->body);
        sortie_text_free(&worker->rows);
        sortie_out_of_memory(&worker->use->error);
    }
    if (worker->use->error.count > 0) {
        sortie_error_move(error, &worker->use->error);
        sortie_cache_give_back(worker->cache, worker->use, true);
        worker->use = NULL;
        return;
    }
    int64_t wanted = sortie_grid_wanted(worker->cache->grid, result->task.cell);
    bool last = result->task.first + result->done == wanted;
    result->reopening_seconds = last ? 0 : sortie_cache_reopening(worker->cache, worker->use);
    worker->keeps = !last && result->reopening_seconds == 0;
}

// Planners read their files whenever they like, so a task counts only if they are as they were
// hashed both before it and after it.
static bool check_files(const SortieGrid *grid, SortieTaskResult *result, SortieError *error) {
    const char *path =
        sortie_contender_changed_file(sortie_grid_contender(grid, result->task.cell));
    if (path) {
        result->done = 0;
        sortie_error_clear(error);
        sortie_fail(
            error, SORTIE_FAILED,
            "%s changed while the sweep ran; run it again to go on with the file as it is now",
            path);
    }
    return !path;
}

SortieTaskResult *sortie_worker_perform(SortieWorker *worker, SortieSweepTask task) {
    SortieTaskResult head = {.task = task};
    SortieError error = {0};
    sortie_text_clear(&worker->body);
    if (check_files(worker->cache->grid, &head, &error)) {
        if (open_cell(worker, &head, &error)) {
            perform(worker, &head, &error);
        }
        check_files(worker->cache->grid, &head, &error);
    }
    head.status = error.status;
    bool failed = error.count > 0 && error.status != SORTIE_INTERRUPTED;
    const char *body = failed ? sortie_error_text(&error) : sortie_text_string(&worker->body);
    head.length = failed ? strlen(body) + 1 : worker->body.length;
    SortieTaskResult *result = malloc(sizeof head + head.length);
    if (result) {
        *result = head;
        memcpy(result->body, body, head.length);
    }
    sortie_error_clear(&error);
    return result;
}

void sortie_worker_close(SortieWorker *worker) {
    sortie_cache_give_back(worker->cache, worker->use, true);
    free(worker->sample);
    sortie_text_free(&worker->body);
    sortie_text_free(&worker->rows);
}
