#include "render/view/judge.h"

#include "engine/runner.h"
#include "planners/exact/solver.h"
#include "render/view/crew.h"

#include <stdlib.h>
#include <string.h>

#define BUDGET (10 * (int64_t)SORTIE_SOLVER_QUICK)

typedef enum Stage { EMPTY, ASKED, ANSWERED } Stage;

typedef struct Judge {
    SortieErrand errand;
    bool flies_planner;
    SortieVerdict verdict;

    // One stride at a time. It is the thread's while ASKED, and otherwise the window's.
    Stage stage;
    int64_t take;
    int32_t stride;
    void *state;
    int32_t *orders, *trial;
    SortieGrade *grades;
    SortieArena arena;
} Judge;

static double planner_mean(SortieErrand *errand) {
    const SortieModel *world = errand->loaded->scenario.world;
    SortiePlanner *planner = sortie_planner_create(&errand->setup, NULL, &errand->error);
    SortieSummary *summary = planner ? sortie_summary_create(world, &errand->error) : NULL;
    double mean = NAN;
    if (summary) {
        SortieRun run = sortie_run_defaults(world, planner);
        run.episodes = SORTIE_CREW_JUDGED; // the same luck as the learning curve has
        mean = sortie_run(&run, summary, &errand->error) ? sortie_moments_mean(&summary->returns)
                                                         : NAN;
    }
    free(summary);
    sortie_planner_free(planner);
    return mean;
}

// The orders are fixed one after another, so their shares add up to what the whole gave away.
static void grade(Judge *judge, SortieSolver *solver) {
    int32_t agents = judge->errand.setup.model->agents;
    double before = NAN;
    int32_t best = 0;
    for (int32_t fixed = 0; fixed <= agents; fixed++) {
        for (int32_t agent = 0; agent < agents; agent++) {
            judge->trial[agent] = agent < fixed && judge->orders[agent] != SORTIE_NO_ORDER
                                      ? judge->orders[agent]
                                      : SORTIE_ANY_ORDER;
        }
        double value = NAN;
        sortie_solver_set_budget(solver, BUDGET);
        if (!sortie_solver_orders(solver, judge->state, judge->trial, &value,
                                  &judge->errand.error)) {
            value = NAN;
        }
        if (fixed > 0) {
            bool as_good = before - value <= 1e-9 * fmax(1, fabs(before));
            judge->grades[fixed - 1] = (SortieGrade){as_good ? 0 : before - value, best};
        }
        before = value;
        best = fixed < agents ? judge->trial[fixed] : 0;
    }
}

static void work(SortieErrand *errand) {
    Judge *judge = (Judge *)errand;
    double mean = judge->flies_planner ? planner_mean(errand) : NAN;
    pthread_mutex_lock(&errand->lock);
    judge->verdict.planner_mean = mean;
    pthread_mutex_unlock(&errand->lock);

    SortieSolverOptions options = {.control = errand->setup.control, .budget = BUDGET};
    SortieSolver *solver =
        sortie_solver_create(errand->loaded->scenario.world, &options, &errand->error);
    double optimum = NAN;
    bool solved = solver && sortie_solver_value(solver, NULL, &optimum, &errand->error);

    pthread_mutex_lock(&errand->lock);
    judge->verdict.optimum = solved ? optimum : NAN;
    judge->verdict.solved = true;
    while (solved && !judge->flies_planner && !errand->cancelled) {
        if (judge->stage != ASKED) {
            sortie_errand_sleep(errand);
            continue;
        }
        pthread_mutex_unlock(&errand->lock);
        grade(judge, solver);
        pthread_mutex_lock(&errand->lock);
        judge->stage = ANSWERED;
    }
    errand->idle = true;
    pthread_mutex_unlock(&errand->lock);
    sortie_solver_free(solver);
}

static void release(SortieErrand *errand) {
    sortie_arena_free(&((Judge *)errand)->arena);
}

SortieErrand *sortie_judge_start(bool flies_planner, SortieLoaded *loaded, uint64_t seed,
                                 SortieControl control, SortieError *error) {
    Judge *judge = sortie_alloc(1, sizeof *judge, error);
    if (!judge) {
        return NULL;
    }
    const SortieModel *world = loaded->scenario.world;
    judge->errand.work = work;
    judge->errand.release = release;
    judge->flies_planner = flies_planner;
    judge->verdict = (SortieVerdict){.optimum = NAN, .planner_mean = NAN};
    judge->state = sortie_arena_alloc(&judge->arena, 1, world->state_size);
    judge->orders = sortie_arena_alloc(&judge->arena, world->agents, sizeof(int32_t));
    judge->trial = sortie_arena_alloc(&judge->arena, world->agents, sizeof(int32_t));
    judge->grades = sortie_arena_alloc(&judge->arena, world->agents, sizeof(SortieGrade));
    if (judge->arena.failed) {
        release(&judge->errand);
        free(judge);
        sortie_out_of_memory(error);
        return NULL;
    }
    return sortie_errand_start(&judge->errand, loaded, seed, control, error) ? &judge->errand
                                                                             : NULL;
}

static void collect(Judge *judge, SortieRecording *flight, int64_t take) {
    judge->stage = EMPTY;
    if (judge->take == take) {
        SortieStride *stride = flight->strides[judge->stride];
        size_t size = flight->model->agents * sizeof(SortieGrade);
        SortieGrade *grades = sortie_arena_alloc(&stride->arena, 1, size);
        stride->grades = grades ? memcpy(grades, judge->grades, size) : NULL;
    }
}

static void ask(Judge *judge, const SortieRecording *flight, int64_t take) {
    int32_t index = flight->stride_count;
    while (index > 0 && !flight->strides[index - 1]->grades) {
        index--;
    }
    if (index < flight->stride_count) {
        memcpy(judge->state, sortie_recording_before(flight, index), flight->model->state_size);
        memcpy(judge->orders, flight->strides[index]->orders,
               flight->model->agents * sizeof(int32_t));
        judge->take = take;
        judge->stride = index;
        judge->stage = ASKED;
        sortie_errand_wake(&judge->errand);
    }
}

bool sortie_judge_visit(SortieErrand *errand, SortieVerdict *verdict, SortieRecording *flight,
                        int64_t take) {
    Judge *judge = (Judge *)errand;
    pthread_mutex_lock(&errand->lock);
    bool fresh = judge->stage == ANSWERED || verdict->solved != judge->verdict.solved ||
                 isnan(verdict->planner_mean) != isnan(judge->verdict.planner_mean);
    if (flight && judge->stage == ANSWERED) {
        collect(judge, flight, take);
    }
    if (flight && judge->stage == EMPTY && !isnan(judge->verdict.optimum)) {
        ask(judge, flight, take);
    }
    *verdict = judge->verdict;
    verdict->busy = !errand->idle;
    pthread_mutex_unlock(&errand->lock);
    return fresh;
}
