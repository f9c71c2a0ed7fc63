#include "study/sweep/crew.h"
#include "study/sweep/worker.h"

#include <stdatomic.h>
#include <stdlib.h>

// Workers pause while this much waits to be written.
#define MOST_QUEUED_BYTES ((size_t)2 << 20)
enum { NAP_NANOSECONDS = 20000000 };

typedef struct Crew {
    SortieSchedule *schedule;
    SortieHangar hangar;
    int32_t threads;
    atomic_bool stopping, out_of_memory;
    pthread_mutex_t lock;
    pthread_cond_t workers_wake, writer_wake;
    SortieOutcome *queue, **queue_end;
    size_t queued_bytes;
    bool finished;
} Crew;

static bool goes_on(void *context, const char *unit, double done, double total) {
    (void)unit, (void)done, (void)total;
    return !((Crew *)context)->stopping;
}

// Called with the lock held.
static void hand_in(Crew *crew, SortieOutcome *outcome) {
    if (outcome) {
        sortie_schedule_note(crew->schedule, outcome);
        *crew->queue_end = outcome;
        crew->queue_end = &outcome->next;
        crew->queued_bytes += sizeof *outcome + outcome->length;
    } else {
        crew->out_of_memory = true;
        crew->stopping = true;
    }
    if (crew->queued_bytes > MOST_QUEUED_BYTES / 2) {
        pthread_cond_signal(&crew->writer_wake);
    }
    pthread_cond_broadcast(&crew->workers_wake);
}

static void work(void *context, int32_t index) {
    Crew *crew = context;
    SortieWorker worker = {.hangar = &crew->hangar};
    pthread_mutex_lock(&crew->lock);
    for (SortieTurn turn = SORTIE_TURN_WAIT; turn != SORTIE_TURN_END && !crew->stopping;) {
        SortieSweepTask task;
        turn = crew->queued_bytes > MOST_QUEUED_BYTES
                   ? SORTIE_TURN_WAIT
                   : sortie_schedule_next(crew->schedule, index, &task);
        if (turn == SORTIE_TURN_WAIT) {
            pthread_cond_wait(&crew->workers_wake, &crew->lock);
        } else if (turn == SORTIE_TURN_WORK) {
            pthread_mutex_unlock(&crew->lock);
            SortieOutcome *outcome = sortie_worker_perform(&worker, task);
            pthread_mutex_lock(&crew->lock);
            hand_in(crew, outcome);
        }
    }
    pthread_mutex_unlock(&crew->lock);
    sortie_worker_close(&worker);
}

static void *run_workers(void *context) {
    Crew *crew = context;
    sortie_parallel(crew->threads, work, crew);
    pthread_mutex_lock(&crew->lock);
    crew->finished = true;
    pthread_cond_signal(&crew->writer_wake);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

// Naps unless there is much to write, then takes all that has been handed in.
static SortieOutcome *collect(Crew *crew, bool *finished) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + NAP_NANOSECONDS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + NAP_NANOSECONDS) % 1000000000;
    pthread_mutex_lock(&crew->lock);
    if (!crew->finished && crew->queued_bytes <= MOST_QUEUED_BYTES / 2) {
        pthread_cond_clockwait(&crew->writer_wake, &crew->lock, CLOCK_MONOTONIC, &until);
    }
    SortieOutcome *outcomes = crew->queue;
    crew->queue = NULL;
    crew->queue_end = &crew->queue;
    crew->queued_bytes = 0;
    *finished = crew->finished;
    pthread_cond_broadcast(&crew->workers_wake);
    pthread_mutex_unlock(&crew->lock);
    return outcomes;
}

static void write_outcomes(Crew *crew, SortieLedger *ledger) {
    for (bool finished = false; !finished;) {
        for (SortieOutcome *outcome = collect(crew, &finished); outcome;) {
            SortieOutcome *next = outcome->next;
            sortie_ledger_record(ledger, outcome);
            outcome = next;
        }
        if (!crew->stopping && !sortie_ledger_tend(ledger)) {
            crew->stopping = true;
        }
    }
}

bool sortie_crew_threads(SortieLedger *ledger) {
    SortieControl control = ledger->store->control;
    SortieError *error = ledger->store->error;
    Crew crew = {.threads = control.threads,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .workers_wake = PTHREAD_COND_INITIALIZER,
                 .writer_wake = PTHREAD_COND_INITIALIZER,
                 .queue_end = &crew.queue};
    crew.schedule = sortie_schedule_create(ledger->grid, ledger->standings, crew.threads, error);
    if (!crew.schedule) {
        return false;
    }
    int64_t busy = 0; // a learner's runs go side by side
    for (int64_t cell = 0; cell < ledger->grid->cell_count; cell++) {
        int64_t left = sortie_ledger_left(ledger, cell);
        busy += sortie_grid_contender(ledger->grid, cell)->learns ? left : left > 0;
    }
    control.progress = goes_on;
    control.context = &crew;
    crew.hangar = sortie_hangar_open(ledger->grid, control, busy);

    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run_workers, &crew) == 0;
    if (started) {
        write_outcomes(&crew, ledger);
        pthread_join(thread, NULL);
    }
    sortie_hangar_close(&crew.hangar);
    free(crew.schedule);
    if (!started) {
        return sortie_fail(error, SORTIE_FAILED, "the system will not start another thread");
    }
    return crew.out_of_memory ? sortie_out_of_memory(error) : !crew.stopping;
}
