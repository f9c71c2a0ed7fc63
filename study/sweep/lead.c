#include "study/sweep/lead.h"

#include "study/sweep/crew.h"
#include "study/sweep/sweep.h"

#include <stdlib.h>

typedef enum WorkerState { IDLE, BUSY, DONE } WorkerState;

typedef struct Leader {
    SortieTeam team;
    SortieSweepWriter *writer;
    SortieSchedule *schedule;
    WorkerState *states;
    int32_t busy;
    bool stopping;
} Leader;

static bool hand_out(Leader *leader) {
    for (int32_t worker = 0; worker < leader->team.workers && !leader->stopping; worker++) {
        SortieSweepTask task;
        if (leader->states[worker] != IDLE) {
            continue;
        }
        SortieTurn turn = sortie_schedule_next(leader->schedule, worker, &task);
        leader->states[worker] = turn == SORTIE_TURN_END ? DONE : IDLE;
        if (turn == SORTIE_TURN_WORK) {
            leader->states[worker] = BUSY;
            leader->busy++;
            if (!leader->team.give(leader->team.self, worker, task)) {
                return false;
            }
        }
    }
    return true;
}

// A worker gets its next task before its result is written.
static bool accept_result(Leader *leader, int32_t worker, SortieTaskResult *result) {
    leader->states[worker] = IDLE;
    leader->busy--;
    leader->writer->unrepeated_crashes += result->after_crash;
    sortie_schedule_note(leader->schedule, result);
    bool handed = hand_out(leader);
    sortie_sweep_writer_list(leader->writer, result->task.cell);
    sortie_sweep_writer_add(leader->writer, result);
    return handed;
}

static SortieSweepEnd run_tasks(Leader *leader) {
    SortieSweepWriter *writer = leader->writer;
    bool sound = hand_out(leader);
    while (sound && leader->busy > 0) {
        int32_t worker = 0;
        SortieTaskResult *result = NULL;
        sound = leader->team.take(leader->team.self, &worker, &result) &&
                (!result || accept_result(leader, worker, result));
        if (!leader->stopping && !sortie_sweep_writer_poll(writer)) {
            leader->stopping = true;
            leader->team.stop(leader->team.self);
        }
        // A SIGKILL may follow, so saving cannot wait for the slowest worker.
        if (leader->stopping && writer->unsaved && !result) {
            sortie_store_commit(writer->store, false);
            writer->unsaved = writer->store->hurried;
        }
    }
    return !sound             ? SORTIE_SWEEP_ABANDONED
           : leader->stopping ? SORTIE_SWEEP_STOPPED
                              : SORTIE_SWEEP_DONE;
}

SortieSweepEnd sortie_sweep_lead(SortieSweepWriter *writer, SortieTeam team) {
    SortieError *error = writer->store->error;
    Leader leader = {team, .writer = writer};
    leader.schedule = sortie_schedule_create(writer->grid, writer->progress, team.workers, error);
    leader.states = sortie_alloc((size_t)team.workers, sizeof *leader.states, error);
    SortieSweepEnd ending =
        leader.schedule && leader.states ? run_tasks(&leader) : SORTIE_SWEEP_STOPPED;
    sortie_store_commit(writer->store, true);
    free(leader.schedule);
    free(leader.states);
    return ending;
}

static bool give_to_crew(void *crew, int32_t worker, SortieSweepTask task) {
    return sortie_crew_give(crew, worker, task);
}

static bool take_from_crew(void *crew, int32_t *worker, SortieTaskResult **result) {
    return sortie_crew_take(crew, worker, result);
}

static void stop_crew(void *crew) {
    sortie_crew_stop(crew);
}

bool sortie_sweep_here(SortieSweepWriter *writer) {
    const SortieGrid *grid = writer->grid;
    SortieControl control = writer->store->control;
    int64_t busy = 0; // a learner's runs go side by side
    for (int64_t cell = 0; cell < grid->cell_count && busy < control.threads; cell++) {
        int64_t left = sortie_sweep_writer_left(writer, cell);
        busy += sortie_grid_contender(grid, cell)->learns ? left : left > 0;
    }
    SortieCrewJob job = {grid, control.threads, sortie_allowance(control, busy),
                         sortie_worker_perform, .lasting = busy > 0};
    SortieCrew *crew = sortie_crew_open(job, writer->store->error);
    SortieTeam team = {crew, job.workers, give_to_crew, take_from_crew, stop_crew};
    bool done = crew && sortie_sweep_lead(writer, team) == SORTIE_SWEEP_DONE;
    sortie_crew_close(crew);
    return done;
}
