// A sweep on MPI ranks. Rank 0 schedules and writes. Each other rank sends the fingerprint of the
// sweep as it read it, and then answers each task with a result until it gets an empty message.
#include "study/sweep/sweep.h"
#include "study/sweep/worker.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WAIT_MILLISECONDS = 100 }; // after which rank 0 saves, or sees Ctrl-C, with no message
#define ALONE "give --alone to have each process run a sweep of its own"

// Open MPI, then MPICH and Intel MPI, then srun.
static long count_launched(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int32_t i = 0; i < SORTIE_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value) {
            return strtol(value, NULL, 10);
        }
    }
    return 1;
}

// Beside the program in a build, or in lib/sortie once installed.
static const SortieMpiLink *load_link(long launched, SortieError *error) {
    static const char *const places[] = {"", "../lib/sortie/"};
    char program[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    for (int32_t i = 0; slash && i < SORTIE_COUNT(places); i++) {
        char path[PATH_MAX + 32];
        snprintf(path, sizeof path, "%.*s/%ssortie-mpi.so", (int)(slash - program), program,
                 places[i]);
        if (access(path, F_OK) == 0) {
            void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
            const SortieMpiLink *link = module ? dlsym(module, "sortie_link_2") : NULL;
            if (!link) {
                sortie_fail(error, SORTIE_FAILED, "cannot load MPI: %s", dlerror());
            }
            return link;
        }
    }
    sortie_fail(error, SORTIE_FAILED,
                "started as one of %ld ranks, but this build has no MPI; install it (Debian: apt "
                "install libopenmpi-dev) and run make MPI=1, or " ALONE,
                launched);
    return NULL;
}

bool sortie_ranks_join(SortieRanks *ranks, SortieError *error) {
    *ranks = (SortieRanks){.count = 1};
    long launched = count_launched();
    const SortieMpiLink *link = launched > 1 ? load_link(launched, error) : NULL;
    if (!link) {
        return launched <= 1;
    }
    link->start(ranks);
    if (ranks->count == 1) {
        link->finish(ranks);
        return sortie_fail(error, SORTIE_FAILED,
                           "started as one of %ld ranks, but MPI sees no others; use the launcher "
                           "of the MPI that Sortie was built with (or srun --mpi=pmix), or " ALONE,
                           launched);
    }
    ranks->link = link;
    return true;
}

static size_t await_message(const SortieRanks *ranks, int32_t *from) {
    size_t length = 0;
    while (!ranks->link->wait(ranks, WAIT_MILLISECONDS, from, &length)) {
    }
    return length;
}

typedef enum RankState { IDLE, BUSY, DONE } RankState;

typedef struct Leader {
    const SortieRanks *ranks;
    SortieSweepWriter *writer;
    SortieSchedule *schedule;
    RankState *states;
    int32_t busy;
    bool stopping;
} Leader;

// True if every rank has read the same sweep as this one.
static bool all_agree(const SortieRanks *ranks, SortieSweepWriter *writer) {
    bool agreed = writer != NULL;
    for (int32_t i = 1; i < ranks->count; i++) {
        int32_t from = 0;
        uint64_t fingerprint = 0;
        await_message(ranks, &from);
        ranks->link->receive(from, &fingerprint, sizeof fingerprint);
        if (agreed && fingerprint != writer->grid->fingerprint) {
            agreed = sortie_fail(writer->store->error, SORTIE_FAILED,
                                 "rank %d does not see the same sweep: every rank needs the same "
                                 "files and the same version of Sortie; or " ALONE,
                                 from);
        }
    }
    return agreed;
}

static void hand_out(Leader *leader) {
    for (int32_t rank = 1; rank < leader->ranks->count && !leader->stopping; rank++) {
        SortieSweepTask task;
        if (leader->states[rank] == IDLE) {
            SortieTurn turn = sortie_schedule_next(leader->schedule, rank, &task);
            leader->states[rank] = turn == SORTIE_TURN_END ? DONE : IDLE;
            if (turn == SORTIE_TURN_WORK) {
                leader->ranks->link->send(leader->ranks, rank, &task, sizeof task);
                leader->states[rank] = BUSY;
                leader->busy++;
            }
        }
    }
}

static void dismiss_all(const SortieRanks *ranks) {
    for (int32_t rank = 1; rank < ranks->count; rank++) {
        ranks->link->send(ranks, rank, "", 0);
    }
}

// A rank gets its next task before its result is written. False if the message cannot be taken.
static bool take_result(Leader *leader, int32_t from, size_t length) {
    SortieTaskResult *result = sortie_alloc(1, length, leader->writer->store->error);
    if (!result) {
        return false;
    }
    leader->ranks->link->receive(from, result, length);
    leader->states[from] = IDLE;
    leader->busy--;
    sortie_schedule_note(leader->schedule, result);
    hand_out(leader);
    sortie_sweep_writer_add(leader->writer, result);
    return true;
}

// False if ranks are left at work, so that MPI cannot be finished.
static bool run_tasks(Leader *leader) {
    hand_out(leader);
    while (leader->busy > 0) {
        int32_t from = 0;
        size_t length = 0;
        if (leader->ranks->link->wait(leader->ranks, WAIT_MILLISECONDS, &from, &length) &&
            !take_result(leader, from, length)) {
            return false;
        }
        if (!leader->stopping && !sortie_sweep_writer_poll(leader->writer)) {
            // A launcher follows its SIGTERM with a SIGKILL, so this cannot wait for the ranks.
            sortie_store_commit(leader->writer->store, false);
            leader->stopping = true;
            dismiss_all(leader->ranks);
        }
    }
    return true;
}

bool sortie_ranks_lead(const SortieRanks *ranks, SortieSweepWriter *writer) {
    Leader leader = {.ranks = ranks, .writer = writer};
    bool ready = all_agree(ranks, writer);
    if (ready) {
        SortieError *error = writer->store->error;
        leader.schedule =
            sortie_schedule_create(writer->grid, writer->progress, ranks->count, error);
        leader.states = sortie_alloc((size_t)ranks->count, sizeof *leader.states, error);
        ready = leader.schedule && leader.states;
    }
    bool settled = !ready || run_tasks(&leader);
    if (ready) {
        sortie_store_commit(writer->store, true);
    }
    if (!leader.stopping) {
        dismiss_all(ranks);
    }
    if (settled) {
        ranks->link->finish(ranks);
    }
    free(leader.schedule);
    free(leader.states);
    return ready && settled && !leader.stopping;
}

typedef struct WorkingRank {
    const SortieRanks *ranks;
    pthread_t thread;
    double looked_at;
    bool dismissed;
} WorkingRank;

// Only rank 0 says when to stop: a signal to this rank alone must not leave a gap in the results.
static bool goes_on(void *context, const char *unit, double done, double total) {
    (void)unit, (void)done, (void)total;
    WorkingRank *self = context;
    int32_t from = 0;
    size_t length = 0;
    if (!pthread_equal(pthread_self(), self->thread)) {
        return true;
    }
    if (sortie_seconds() - self->looked_at > 0.05) {
        self->looked_at = sortie_seconds();
        self->dismissed = self->ranks->link->wait(self->ranks, 0, &from, &length);
    }
    return !self->dismissed;
}

// False if out of memory. The rank then leaves without finishing MPI, which ends the job.
static bool serve_tasks(const SortieRanks *ranks, SortieWorker *worker) {
    for (int32_t from = 0;;) {
        SortieSweepTask task;
        size_t length = await_message(ranks, &from);
        ranks->link->receive(from, &task, length);
        SortieTaskResult *result = length > 0 ? sortie_worker_perform(worker, task) : NULL;
        if (!result) {
            return length == 0;
        }
        ranks->link->send(ranks, 0, result, sizeof *result + result->length);
        free(result);
    }
}

void sortie_ranks_serve(const SortieRanks *ranks, const SortieGrid *grid, SortieControl control) {
    WorkingRank self = {.ranks = ranks, .thread = pthread_self()};
    control = (SortieControl){1, control.memory / (size_t)ranks->neighbours, goes_on, &self};
    SortieCellCache cache = sortie_cache_open(grid, control, 1);
    SortieWorker worker = {.cache = &cache};
    uint64_t fingerprint = grid ? grid->fingerprint : 0;
    ranks->link->send(ranks, 0, &fingerprint, sizeof fingerprint);
    bool dismissed = serve_tasks(ranks, &worker);
    sortie_worker_close(&worker);
    sortie_cache_close(&cache);
    if (dismissed) {
        ranks->link->finish(ranks);
    }
}
