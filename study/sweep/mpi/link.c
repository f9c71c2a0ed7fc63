#include "study/sweep/mpi/link.h"

#include <mpi.h>

static void start(int32_t *rank, int32_t *count, int32_t *neighbours) {
    int provided = 0;
    MPI_Comm machine;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, neighbours);
    MPI_Comm_free(&machine);
}

static void send_bytes(int32_t to, const void *bytes, size_t length) {
    MPI_Send(bytes, (int)length, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

// A probe only sets MPI's machinery going, so it may take a second one to see a message.
static bool peek(int32_t *from, size_t *length) {
    int found = 0;
    int count = 0;
    MPI_Status status;
    for (int tries = 0; tries < 2 && !found; tries++) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    }
    if (found) {
        MPI_Get_count(&status, MPI_BYTE, &count);
        *from = status.MPI_SOURCE;
        *length = (size_t)count;
    }
    return found;
}

static void receive(int32_t from, void *bytes, size_t length) {
    MPI_Recv(bytes, (int)length, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void finish(void) {
    MPI_Finalize();
}

const SortieMpiLink sortie_link_1 = {start, send_bytes, peek, receive, finish};
