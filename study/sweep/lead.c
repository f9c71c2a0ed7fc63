#include "study/sweep/sweep.h"
#include "study/sweep/worker.h"

#include <stdatomic.h>
#include <stdlib.h>

// Workers pause while this much waits to be written.
#define MOST_QUEUED_BYTES ((size_t)2 << 20)
enum { NAP_NANOSECONDS = 20000000 };

typedef struct Pool {
    SortieSchedule *schedule;
    SortieCellCache cache;
    int32_t threads;
    atomic_bool stopping, out_of_memory;
    pthread_mutex_t lock;
    pthread_cond_t workers_wake, writer_wake;
    SortieTaskResult *queue, **queue_end;
    size_t queued_bytes;
    bool finished;
} Pool;

static bool goes_on(void *context, const char *unit, double done, double total) {
    (void)unit, (void)done, (void)total;
    return !((Pool *)context)->stopping;
}

// Called with the lock held.
static void hand_in(Pool *pool, SortieTaskResult *result) {
    if (result) {
        sortie_schedule_note(pool->schedule, result);
        *pool->queue_end = result;
        pool->queue_end = &result->next;
        pool->queued_bytes += sizeof *result + result->length;
    } else {
        pool->out_of_memory = true;
        pool->stopping = true;
    }
    if (pool->queued_bytes > MOST_QUEUED_BYTES / 2) {
        pthread_cond_signal(&pool->writer_wake);
    }
    pthread_cond_broadcast(&pool->workers_wake);
}

static void work(void *context, int32_t index) {
    Pool *pool = context;
    SortieWorker worker = {.cache = &pool->cache};
    pthread_mutex_lock(&pool->lock);
    for (SortieTurn turn = SORTIE_TURN_WAIT; turn != SORTIE_TURN_END && !pool->stopping;) {
        SortieSweepTask task;
        turn = pool->queued_bytes > MOST_QUEUED_BYTES
                   ? SORTIE_TURN_WAIT
                   : sortie_schedule_next(pool->schedule, index, &task);
        if (turn == SORTIE_TURN_WAIT) {
            pthread_cond_wait(&pool->workers_wake, &pool->lock);
        } else if (turn == SORTIE_TURN_WORK) {
            pthread_mutex_unlock(&pool->lock);
            SortieTaskResult *result = sortie_worker_perform(&worker, task);
            pthread_mutex_lock(&pool->lock);
            hand_in(pool, result);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    sortie_worker_close(&worker);
}

static void *run_workers(void *context) {
    Pool *pool = context;
    sortie_parallel(pool->threads, work, pool);
    pthread_mutex_lock(&pool->lock);
    pool->finished = true;
    pthread_cond_signal(&pool->writer_wake);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

// Naps unless there is much to write, then takes all that has been handed in.
static SortieTaskResult *collect(Pool *pool, bool *finished) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + NAP_NANOSECONDS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + NAP_NANOSECONDS) % 1000000000;
    pthread_mutex_lock(&pool->lock);
    if (!pool->finished && pool->queued_bytes <= MOST_QUEUED_BYTES / 2) {
        pthread_cond_clockwait(&pool->writer_wake, &pool->lock, CLOCK_MONOTONIC, &until);
    }
    SortieTaskResult *results = pool->queue;
    pool->queue = NULL;
    pool->queue_end = &pool->queue;
    pool->queued_bytes = 0;
    *finished = pool->finished;
    pthread_cond_broadcast(&pool->workers_wake);
    pthread_mutex_unlock(&pool->lock);
    return results;
}

static void write_results(Pool *pool, SortieSweepWriter *writer) {
    for (bool finished = false; !finished;) {
        for (SortieTaskResult *result = collect(pool, &finished); result;) {
            SortieTaskResult *next = result->next;
            sortie_sweep_writer_add(writer, result);
            result = next;
        }
        if (!pool->stopping && !sortie_sweep_writer_poll(writer)) {
            pool->stopping = true;
        }
    }
}

bool sortie_sweep_on_threads(SortieSweepWriter *writer) {
    SortieControl control = writer->store->control;
    SortieError *error = writer->store->error;
    Pool pool = {.threads = control.threads,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .workers_wake = PTHREAD_COND_INITIALIZER,
                 .writer_wake = PTHREAD_COND_INITIALIZER,
                 .queue_end = &pool.queue};
    pool.schedule = sortie_schedule_create(writer->grid, writer->progress, pool.threads, error);
    if (!pool.schedule) {
        return false;
    }
    int64_t busy = 0; // a learner's runs go side by side
    for (int64_t cell = 0; cell < writer->grid->cell_count; cell++) {
        int64_t left = sortie_sweep_writer_left(writer, cell);
        busy += sortie_grid_contender(writer->grid, cell)->learns ? left : left > 0;
    }
    control.progress = goes_on;
    control.context = &pool;
    pool.cache = sortie_cache_open(writer->grid, control, busy);

    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run_workers, &pool) == 0;
    if (started) {
        write_results(&pool, writer);
        pthread_join(thread, NULL);
    }
    sortie_cache_close(&pool.cache);
    free(pool.schedule);
    if (!started) {
        return sortie_fail(error, SORTIE_FAILED, "the system will not start another thread");
    }
    return pool.out_of_memory ? sortie_out_of_memory(error) : !pool.stopping;
}
