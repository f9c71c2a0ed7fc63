#include "render/view/crew.h"

#include "render/recording/recorder.h"
#include "study/learn.h"
#include "study/results.h"

#include <stdlib.h>
#include <string.h>

enum { TRIALS = 10000, LEAST_TRIALS = 20, TRAINING_SLICE = 200 };
static const double trial_seconds = 1.5, slow_stride_seconds = 0.1;

typedef struct Crew {
    SortieErrand errand;
    SortieCrewOrders orders;

    // Shared with the window.
    SortieCrewWish wish;
    SortieCrewNews news;
    SortieStride *queue, **queue_end;
    SortieError failure;

    // The thread's own.
    SortiePlanner *planner;
    SortieTraining *training;
    SortieRecorder recorder;
    int64_t take, trained;
    bool flying, trials_wanted;
    SortieEpisode trial;
    SortieMoments trials;
    double trial_time;
} Crew;

static void drop_queue(Crew *crew) {
    while (crew->queue) {
        SortieStride *stride = crew->queue;
        crew->queue = stride->queued;
        sortie_stride_free(stride);
    }
    crew->queue_end = &crew->queue;
}

// Each job runs unlocked, and returns with the lock held.
static void lock(Crew *crew) {
    pthread_mutex_lock(&crew->errand.lock);
}

static void ground(Crew *crew) {
    crew->flying = false;
    if (crew->take == crew->wish.take) {
        sortie_error_move(&crew->failure, &crew->errand.error);
    }
    sortie_error_clear(&crew->errand.error);
}

static bool prepare(Crew *crew) {
    SortieErrand *errand = &crew->errand;
    const SortieModel *world = errand->loaded->scenario.world;
    if (crew->orders.learner && !crew->training) {
        SortieLesson lesson = sortie_lesson_defaults(world, &errand->setup, crew->orders.learner);
        lesson.steps = crew->orders.steps;
        lesson.episodes = SORTIE_CREW_JUDGED;
        crew->training = sortie_training_open(&lesson, 0, &errand->error);
    } else if (!crew->orders.learner && !crew->orders.trace && !crew->planner) {
        crew->planner = sortie_planner_create(&errand->setup, crew->orders.planner, &errand->error);
    }
    if (errand->error.count > 0) {
        return false;
    }
    if (crew->recorder.why && !crew->training) {
        return true;
    }
    sortie_recorder_close(&crew->recorder);
    const SortiePlanner *planner =
        crew->training ? sortie_training_policy(crew->training) : crew->planner;
    if (!sortie_recorder_open(&crew->recorder, world, planner, crew->orders.trace,
                              &errand->error)) {
        sortie_recorder_close(&crew->recorder);
        return false;
    }
    crew->recorder.hurried = true;
    return true;
}

static void begin(Crew *crew, SortieCrewWish wish) {
    crew->take = wish.take;
    crew->flying = prepare(crew) &&
                   sortie_recorder_begin(&crew->recorder, crew->errand.setup.seed, wish.episode);
    lock(crew);
    if (!crew->flying) {
        ground(crew);
    } else if (crew->take == crew->wish.take) {
        crew->news.episode = crew->recorder.index;
        crew->news.trained_steps = crew->trained;
    }
}

static void fly(Crew *crew) {
    double start = sortie_seconds();
    SortieStride *stride = sortie_recorder_step(&crew->recorder, 0);
    crew->trials_wanted |= crew->planner && sortie_seconds() - start < slow_stride_seconds;
    crew->flying = !sortie_episode_over(&crew->recorder.episode);
    lock(crew);
    if (!stride) {
        ground(crew);
    } else if (crew->take == crew->wish.take) {
        *crew->queue_end = stride;
        crew->queue_end = &stride->queued;
    } else {
        sortie_stride_free(stride);
    }
}

// The curve's points are evenly spaced on a log scale.
static int64_t step_of_point(const Crew *crew, int32_t point) {
    double last = (double)crew->orders.steps, first = fmin(100, last);
    return llround(first * pow(last / first, point / (SORTIE_CREW_POINTS - 1.0)));
}

static void train(Crew *crew, int32_t index) {
    SortieError *error = &crew->errand.error;
    int64_t goal = step_of_point(crew, index);
    crew->trained = goal < crew->trained + TRAINING_SLICE ? goal : crew->trained + TRAINING_SLICE;
    SortieCurvePoint point = {0};
    bool going = sortie_training_advance(crew->training, crew->trained, error) &&
                 (crew->trained < goal || sortie_training_judge(crew->training, &point, error));
    if (!going) {
        sortie_recorder_close(&crew->recorder);
        sortie_training_close(crew->training);
        crew->training = NULL;
        crew->trained = 0;
    }
    lock(crew);
    if (!going) {
        crew->news.point_count = 0;
        ground(crew);
    } else if (crew->trained == goal) {
        double margin = SORTIE_NORMAL_POINT * point.standard_error;
        crew->news.curve[crew->news.point_count++] =
            (SortieChartPoint){(double)goal, point.mean, point.mean - margin, point.mean + margin};
    }
}

// One step of a trial flight, on streams of the planner's own. A failure only ends the trials.
static void try_out(Crew *crew) {
    double start = sortie_seconds();
    SortieEpisode *trial = &crew->trial;
    SortieErrand *errand = &crew->errand;
    bool fresh = !trial->state;
    bool going =
        !fresh || sortie_episode_open(trial, errand->setup.model, crew->planner, &errand->error);
    if (going && (fresh || sortie_episode_over(trial))) {
        uint64_t stream =
            sortie_stream(errand->setup.seed, SORTIE_STREAM_LEARNER, (uint64_t)crew->trials.count);
        sortie_episode_resume(trial, trial->first_state, NULL, stream);
    }
    going = going && sortie_episode_decide(trial);
    if (going) {
        sortie_episode_advance(trial);
    }
    if (going && sortie_episode_over(trial)) {
        sortie_moments_add(&crew->trials, trial->total);
    }
    sortie_error_clear(&errand->error);
    crew->trial_time += going ? sortie_seconds() - start : INFINITY;
    lock(crew);
    if (crew->trials.count >= LEAST_TRIALS &&
        (crew->trials.count == TRIALS || crew->trial_time >= trial_seconds)) {
        crew->news.expected = sortie_moments_mean(&crew->trials);
    }
}

static void work(SortieErrand *errand) {
    Crew *crew = (Crew *)errand;
    lock(crew);
    while (!errand->cancelled) {
        SortieCrewWish wish = crew->wish;
        int32_t point = crew->news.point_count;
        bool begins = crew->take != wish.take;
        // A policy flies its whole episode before it learns any more.
        bool flies = crew->flying && (crew->training ||
                                      sortie_clock(crew->recorder.episode.state)->tick < wish.tick);
        bool trains = crew->training && point < wish.points && point < SORTIE_CREW_POINTS;
        bool tries =
            crew->trials_wanted && crew->trials.count < TRIALS && crew->trial_time < trial_seconds;
        if (!begins && !flies && !trains && !tries) {
            sortie_errand_sleep(errand);
            continue;
        }
        pthread_mutex_unlock(&errand->lock);
        if (begins) {
            begin(crew, wish);
        } else if (flies) {
            fly(crew);
        } else if (trains) {
            train(crew, point);
        } else {
            try_out(crew);
        }
    }
    drop_queue(crew);
    pthread_mutex_unlock(&errand->lock);
    sortie_error_clear(&crew->failure);
    sortie_episode_close(&crew->trial);
    sortie_recorder_close(&crew->recorder);
    sortie_training_close(crew->training);
    sortie_planner_free(crew->planner);
}

SortieErrand *sortie_crew_start(const SortieCrewOrders *orders, SortieLoaded *loaded, uint64_t seed,
                                SortieControl control, SortieError *error) {
    Crew *crew = sortie_alloc(1, sizeof *crew, error);
    if (!crew) {
        return NULL;
    }
    crew->errand.work = work;
    crew->orders = *orders;
    crew->queue_end = &crew->queue;
    crew->news.expected = NAN;
    return sortie_errand_start(&crew->errand, loaded, seed, control, error) ? &crew->errand : NULL;
}

bool sortie_crew_visit(SortieErrand *errand, const SortieCrewWish *wish, SortieCrewNews *news,
                       SortieRecording *flight, SortieError *error) {
    Crew *crew = (Crew *)errand;
    lock(crew);
    if (wish->take != crew->wish.take) {
        drop_queue(crew);
        sortie_error_clear(&crew->failure);
        crew->news.episode = wish->episode;
    }
    if (wish->take != crew->wish.take || wish->tick > crew->wish.tick ||
        wish->points > crew->wish.points) {
        sortie_errand_wake(errand);
    }
    crew->wish = *wish;
    bool well = crew->failure.count == 0 || sortie_error_move(error, &crew->failure);
    for (bool room = true; room && crew->queue;) {
        SortieStride *stride = crew->queue;
        crew->queue = stride->queued;
        // After a stride that could not be kept, the rest have nothing to follow.
        if (stride->from != sortie_recording_end(flight)) {
            sortie_stride_free(stride);
        } else {
            room = sortie_recording_add(flight, stride, error);
            well &= room;
        }
    }
    drop_queue(crew);
    *news = crew->news;
    news->busy = !errand->idle;
    news->progress = errand->progress;
    pthread_mutex_unlock(&errand->lock);
    return well;
}
