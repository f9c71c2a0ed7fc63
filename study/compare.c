#include "study/compare.h"

#include "study/solve.h"

#include <math.h>
#include <stdlib.h>

// The first row's returns are kept for this many episodes at a time.
enum { BLOCK_EPISODES = 1 << 18 };

// A row being worked out. One with a single policy is paired by episode, any other by run.
typedef struct Entrant {
    struct Contest *contest;
    SortieLesson lesson;
    SortiePlanner *planner;
    SortieTraining *training;
    SortieLearning *learning;
    const SortiePlanner *policy;
    SortieMoments returns;            // by episode
    SortieMoments means, differences; // by run; `differences` by episode for a single policy
    int64_t lost, lost_in_training;
    SortieSum run_total;
} Entrant;

typedef struct Contest {
    const SortieComparing *comparing;
    SortieArena *results;
    Entrant *entrants;
    int32_t count;
    int32_t lost_tally;
    double *first_returns; // by episode within the block
    double *first_totals;  // by run
    int64_t run;           // the one whose share the first row has reached
    double done;
} Contest;

// Run r flies the episodes from this one up to that of run r + 1.
static int64_t share_start(const SortieComparing *comparing, int64_t run) {
    int64_t rest = comparing->episodes % comparing->runs;
    return comparing->episodes / comparing->runs * run + (run < rest ? run : rest);
}

static bool take_row(void *context, const SortieRow *row, SortieError *error) {
    (void)error;
    Entrant *entrant = context;
    Contest *contest = entrant->contest;
    sortie_moments_add(&entrant->returns, row->total);
    entrant->lost += contest->lost_tally < 0 ? 0 : row->tallies[contest->lost_tally];
    double *first = &contest->first_returns[row->episode % BLOCK_EPISODES];
    if (entrant == contest->entrants) {
        *first = row->total;
        contest->run += row->episode == share_start(contest->comparing, contest->run + 1);
        contest->first_totals[contest->run] += row->total;
    }
    if (entrant->policy) {
        sortie_moments_add(&entrant->differences, row->total - *first);
    } else {
        sortie_sum_add(&entrant->run_total, row->total);
    }
    return true;
}

// Turns one flight's progress into that of all the single policies.
static bool report(void *context, const char *unit, double done, double total) {
    (void)total;
    const Contest *contest = context;
    const SortieComparing *comparing = contest->comparing;
    const SortieControl *control = &comparing->setup.control;
    double policies = comparing->runs > 1 ? comparing->planners.count : contest->count;
    return !control->progress || control->progress(control->context, unit, contest->done + done,
                                                   policies * (double)comparing->episodes);
}

// Training has its own threads and its own progress.
static bool only_ask(void *context, const char *unit, double done, double total) {
    (void)unit;
    return report(context, NULL, done, total);
}

static bool fly(Entrant *entrant, const SortiePlanner *policy, int64_t first, int64_t end,
                SortieError *error) {
    const SortieComparing *comparing = entrant->contest->comparing;
    SortieRun run = {.world = comparing->world,
                     .planner = policy,
                     .seed = comparing->setup.seed,
                     .first = first,
                     .episodes = end - first,
                     .control = {entrant->policy ? comparing->setup.control.threads : 1,
                                 comparing->setup.control.memory,
                                 entrant->policy ? report : only_ask, entrant->contest},
                     .row = take_row,
                     .row_context = entrant};
    SortieSummary *summary = sortie_summary_create(run.world, error);
    bool flown = summary && sortie_run(&run, summary, error);
    free(summary);
    return flown;
}

static bool fly_single_policies(Contest *contest, SortieError *error) {
    int64_t episodes = contest->comparing->episodes;
    for (int64_t first = 0; first < episodes; first += BLOCK_EPISODES) {
        int64_t end = episodes - first < BLOCK_EPISODES ? episodes : first + BLOCK_EPISODES;
        for (int32_t i = 0; i < contest->count && contest->entrants[i].policy; i++) {
            if (!fly(&contest->entrants[i], contest->entrants[i].policy, first, end, error)) {
                return false;
            }
            contest->done += (double)(end - first);
        }
    }
    return true;
}

static bool fly_run(void *context, int64_t run, SortieTraining *training, SortieError *error) {
    Entrant *entrant = context;
    int64_t first = share_start(entrant->contest->comparing, run);
    int64_t end = share_start(entrant->contest->comparing, run + 1);
    entrant->run_total = (SortieSum){0};
    if (!fly(entrant, sortie_training_policy(training), first, end, error)) {
        return false;
    }
    double mean = sortie_sum_value(&entrant->run_total) / (double)(end - first);
    double first_mean = entrant->contest->first_totals[run] / (double)(end - first);
    sortie_moments_add(&entrant->means, mean);
    sortie_moments_add(&entrant->differences,
                       entrant == entrant->contest->entrants ? 0 : mean - first_mean);
    entrant->lost_in_training += sortie_training_result(training)->uavs_lost;
    return true;
}

static bool train_many(Entrant *entrant, SortieError *error) {
    return sortie_learn(&entrant->lesson, entrant->contest->comparing->runs, entrant->learning,
                        fly_run, entrant, error);
}

static bool train_one(Entrant *entrant, SortieError *error) {
    if (!sortie_training_finish(entrant->training, error)) {
        return false;
    }
    sortie_learning_add(entrant->learning, sortie_training_result(entrant->training));
    entrant->policy = sortie_training_policy(entrant->training);
    entrant->lost_in_training = sortie_training_result(entrant->training)->uavs_lost;
    return true;
}

// Every spec is tried before any long work starts.
static bool enter_all(Contest *contest, SortieError *error) {
    const SortieComparing *comparing = contest->comparing;
    for (int32_t i = 0; i < contest->count; i++) {
        Entrant *entrant = &contest->entrants[i];
        entrant->contest = contest;
        int32_t learner = i - comparing->planners.count;
        if (learner < 0) {
            entrant->planner =
                sortie_planner_create(&comparing->setup, comparing->planners.items[i], error);
            entrant->policy = entrant->planner;
        } else {
            entrant->lesson = sortie_lesson_defaults(comparing->world, &comparing->setup,
                                                     comparing->learners.items[learner]);
            entrant->lesson.steps = comparing->steps;
            entrant->lesson.points = comparing->curves ? 0 : 1;
            int64_t share = comparing->curves ? comparing->episodes / comparing->runs : 0;
            entrant->lesson.episodes = share > 2 ? share : 2;
            entrant->learning = sortie_arena_alloc(contest->results, 1, sizeof(SortieLearning));
            if (!entrant->learning) {
                return sortie_out_of_memory(error);
            }
            entrant->training = sortie_training_open(&entrant->lesson, 0, error);
        }
        if (!entrant->planner && !entrant->training) {
            return false;
        }
    }
    return true;
}

static bool hold(Contest *contest, double *optimum, SortieError *error) {
    const SortieComparing *comparing = contest->comparing;
    bool going = enter_all(contest, error) &&
                 (comparing->optimum == SORTIE_OPTIMUM_NEVER ||
                  sortie_optimum(comparing->world, &comparing->setup,
                                 comparing->optimum == SORTIE_OPTIMUM_QUICK, optimum, error));
    for (int32_t i = comparing->planners.count; comparing->runs == 1 && i < contest->count; i++) {
        going = going && train_one(&contest->entrants[i], error);
    }
    going = going && fly_single_policies(contest, error);
    for (int32_t i = comparing->planners.count; comparing->runs > 1 && i < contest->count; i++) {
        going = going && train_many(&contest->entrants[i], error);
    }
    return going;
}

static SortieMean mean_of(double mean, const SortieMoments *spread) {
    return (SortieMean){mean, sortie_moments_stderr(spread), sortie_moments_margin(spread)};
}

static SortieComparisonRow row_of(const Entrant *entrant, double optimum) {
    const Contest *contest = entrant->contest;
    double mean = sortie_moments_mean(&entrant->returns);
    bool loses = contest->lost_tally >= 0;
    bool learner = entrant->training != NULL;
    return (SortieComparisonRow){
        .learner = learner,
        .learning = entrant->learning,
        .total = mean_of(mean, entrant->policy ? &entrant->returns : &entrant->means),
        .difference =
            mean_of(mean - sortie_moments_mean(&contest->entrants->returns), &entrant->differences),
        .share = optimum > 0 ? mean / optimum : NAN,
        .uavs_lost = loses ? (double)entrant->lost / (double)entrant->returns.count : NAN,
        .lost_in_training =
            loses && learner ? (double)entrant->lost_in_training / (double)contest->comparing->runs
                             : NAN,
    };
}

bool sortie_compare(const SortieComparing *asked, SortieComparison *comparison, SortieArena *arena,
                    SortieError *error) {
    SortieComparing comparing = *asked;
    comparing.runs = comparing.learners.count > 0 ? comparing.runs : 1;
    int32_t planners = comparing.planners.count;
    int32_t count = planners + comparing.learners.count;
    if (comparing.runs < 1 || comparing.runs > comparing.episodes) {
        return sortie_fail(error, SORTIE_BAD_INPUT,
                           "a learner's runs share the episodes out, so --episodes must be at "
                           "least --runs");
    }
    *comparison = (SortieComparison){
        NAN, sortie_arena_alloc(arena, (size_t)count, sizeof *comparison->rows), count};
    if (!comparison->rows) {
        return sortie_out_of_memory(error);
    }
    SortieArena scratch = {0};
    size_t block =
        comparing.episodes < BLOCK_EPISODES ? (size_t)comparing.episodes : BLOCK_EPISODES;
    Contest contest = {
        .comparing = &comparing,
        .results = arena,
        .entrants = sortie_arena_alloc(&scratch, (size_t)count, sizeof(Entrant)),
        .count = count,
        .lost_tally = sortie_model_tally(comparing.world, "uavs_lost"),
        .first_returns = sortie_arena_alloc(&scratch, block, sizeof(double)),
        .first_totals = sortie_arena_alloc(&scratch, (size_t)comparing.runs, sizeof(double)),
    };
    bool done = (!scratch.failed || sortie_out_of_memory(error)) &&
                hold(&contest, &comparison->optimum, error);
    for (int32_t i = 0; done && i < count; i++) {
        comparison->rows[i] = row_of(&contest.entrants[i], comparison->optimum);
        comparison->rows[i].name =
            i < planners ? comparing.planners.items[i] : comparing.learners.items[i - planners];
    }
    for (int32_t i = 0; contest.entrants && i < count; i++) {
        sortie_planner_free(contest.entrants[i].planner);
        sortie_training_close(contest.entrants[i].training);
    }
    sortie_arena_free(&scratch);
    return done;
}
