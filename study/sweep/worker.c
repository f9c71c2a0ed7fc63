#include "study/sweep/worker.h"

#include "study/results.h"

#include <stdlib.h>
#include <string.h>

// How often a task looks at the clock and asks whether to go on.
#define GLANCE_SECONDS 0.0002

SortieLesson sortie_grid_lesson(const SortieGrid *grid, int64_t cell, const SortieModel *world,
                                const SortieSetup *setup) {
    SortieLesson lesson =
        sortie_lesson_defaults(world, setup, sortie_grid_contender(grid, cell)->spec);
    lesson.steps = grid->steps;
    return lesson;
}

static void train(SortieWorker *worker, SortieOutcome *outcome) {
    SortieFlight *flight = worker->flight;
    SortieLesson lesson = sortie_grid_lesson(worker->hangar->grid, outcome->task.cell,
                                             flight->bay->scenario.world, &flight->bay->setup);
    SortieLearned learned = {0};
    if (sortie_learn_run(&lesson, outcome->task.first, &learned, &flight->error)) {
        sortie_text_append(&worker->body, (const char *)&learned, sizeof learned);
        outcome->done = 1;
    }
}

// A row holds the running totals of the task, which the writer takes apart.
static void pack_row(SortieText *rows, const SortieFlight *flight) {
    const SortieEpisode *episode = &flight->episode;
    sortie_pack_number(rows, episode->total);
    sortie_pack_integer(rows, sortie_clock(episode->state)->tick);
    for (int32_t i = 0, count = sortie_model_figures(episode->stepper.model); i < count; i++) {
        sortie_pack_integer(rows, episode->stepper.tallies[i]);
    }
    for (int32_t i = 0, count = sortie_results_counters(flight->bay->planner); i < count; i++) {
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

static void pack_figures(SortieText *body, const SortieFlight *flight) {
    const SortieModel *world = flight->bay->scenario.world;
    const SortiePlanner *planner = flight->bay->planner;
    const int64_t *tallies = flight->episode.stepper.tallies;
    int32_t ungrouped = sortie_model_figures(world);
    int32_t counters = sortie_results_counters(planner);
    sortie_pack_string(body, planner->spec);
    sortie_pack_integer(body, world->tally_count + counters);
    sortie_pack_integer(body, ungrouped + counters);
    for (int32_t i = 0; i < ungrouped; i++) {
        pack_figure(body, NULL, world->tallies[i].name, tallies[i]);
    }
    for (int32_t i = 0; i < counters; i++) {
        pack_figure(body, NULL, planner->type->counters[i], flight->episode.pilot.counters[i]);
    }
    for (int32_t i = ungrouped; i < world->tally_count; i++) {
        pack_figure(body, world->tallies[i].group, world->tallies[i].name, tallies[i]);
    }
}

// False if an episode broke off, which leaves the tallies of no use.
static bool fly_episodes(SortieWorker *worker, SortieOutcome *outcome) {
    const SortieGrid *grid = worker->hangar->grid;
    const SortieSweepTask *task = &outcome->task;
    SortieFlight *flight = worker->flight;
    double began = sortie_seconds();
    double glanced = began;
    for (int64_t stride = 1, glance_at = 1; outcome->done < task->count;) {
        sortie_episode_begin(&flight->episode, grid->seed, task->first + outcome->done);
        if (!sortie_episode_finish(&flight->episode)) {
            return false;
        }
        sortie_sample_add(worker->sample, &flight->episode);
        if (grid->rows) {
            pack_row(&worker->rows, flight);
        }
        if (++outcome->done == glance_at) {
            double now = sortie_seconds();
            if ((task->seconds > 0 && now - began > task->seconds) ||
                !sortie_control_continue(&worker->hangar->control, NULL, 0, 0, &flight->error)) {
                break;
            }
            stride *= now - glanced < GLANCE_SECONDS ? 2 : 1;
            glance_at += stride;
            glanced = now;
        }
    }
    return true;
}

static void fly(SortieWorker *worker, SortieOutcome *outcome) {
    SortieEpisode *episode = &worker->flight->episode;
    memset(episode->stepper.tallies, 0,
           (size_t)episode->stepper.model->tally_count * sizeof *episode->stepper.tallies);
    memset(episode->pilot.counters, 0, sizeof episode->pilot.counters);
    episode->decisions = 0;
    sortie_sample_start(worker->sample, outcome->task.first);
    sortie_text_clear(&worker->rows);
    if (!fly_episodes(worker, outcome)) {
        outcome->done = worker->flight->error.status == SORTIE_INTERRUPTED ? 0 : outcome->done;
        return;
    }
    worker->sample->summary.decisions = episode->decisions;
    pack_figures(&worker->body, worker->flight);
    sortie_sample_pack(worker->sample, &worker->body);
    sortie_text_append(&worker->body, sortie_text_string(&worker->rows), worker->rows.length);
}

static bool board(SortieWorker *worker, SortieOutcome *outcome, SortieError *error) {
    if (!worker->sample) {
        worker->sample = sortie_alloc(1, sizeof *worker->sample, error);
    }
    if (worker->sample && !(worker->flight && worker->flight->bay->cell == outcome->task.cell)) {
        sortie_hangar_give_back(worker->hangar, worker->flight, !worker->keeps);
        double began = sortie_seconds();
        worker->flight = sortie_hangar_take(worker->hangar, outcome->task.cell, error);
        outcome->setup_seconds = sortie_seconds() - began;
    }
    return worker->sample && worker->flight;
}

static void perform(SortieWorker *worker, SortieOutcome *outcome, SortieError *error) {
    double began = sortie_seconds();
    if (worker->flight->bay->planner) {
        fly(worker, outcome);
    } else {
        train(worker, outcome);
    }
    outcome->seconds = sortie_seconds() - began;
    if (worker->body.failed || worker->rows.failed) {
        sortie_text_free(&worker->body);
        sortie_text_free(&worker->rows);
        sortie_out_of_memory(&worker->flight->error);
    }
    if (worker->flight->error.count > 0) {
        sortie_error_move(error, &worker->flight->error);
        sortie_hangar_give_back(worker->hangar, worker->flight, true);
        worker->flight = NULL;
        return;
    }
    int64_t wanted = sortie_grid_wanted(worker->hangar->grid, outcome->task.cell);
    bool last = outcome->task.first + outcome->done == wanted;
    outcome->reopening_seconds = last ? 0 : sortie_hangar_reopening(worker->hangar, worker->flight);
    worker->keeps = !last && outcome->reopening_seconds == 0;
}

SortieOutcome *sortie_worker_perform(SortieWorker *worker, SortieSweepTask task) {
    SortieOutcome head = {.task = task};
    SortieError error = {0};
    sortie_text_clear(&worker->body);
    if (board(worker, &head, &error)) {
        perform(worker, &head, &error);
    }
    head.status = error.status;
    bool failed = error.count > 0 && error.status != SORTIE_INTERRUPTED;
    const char *body = failed ? sortie_error_text(&error) : sortie_text_string(&worker->body);
    head.length = failed ? strlen(body) + 1 : worker->body.length;
    SortieOutcome *outcome = malloc(sizeof head + head.length);
    if (outcome) {
        *outcome = head;
        memcpy(outcome->body, body, head.length);
    }
    sortie_error_clear(&error);
    return outcome;
}

void sortie_worker_close(SortieWorker *worker) {
    sortie_hangar_give_back(worker->hangar, worker->flight, true);
    free(worker->sample);
    sortie_text_free(&worker->body);
    sortie_text_free(&worker->rows);
}
