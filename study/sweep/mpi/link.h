// The little of MPI that a sweep needs. It is built as a module of its own, sortie-mpi.so, which is
// loaded only under a launcher. Any failure of MPI ends the whole job, as is its default.
#ifndef SORTIE_STUDY_SWEEP_MPI_LINK_H
#define SORTIE_STUDY_SWEEP_MPI_LINK_H

#include "engine/api.h"

typedef struct SortieMpiLink {
    // `neighbours` is the number of ranks on this machine.
    void (*start)(int32_t *rank, int32_t *count, int32_t *neighbours);
    void (*send)(int32_t to, const void *bytes, size_t length);
    // True if a message has come, which `receive` must then take. It never waits.
    bool (*peek)(int32_t *from, size_t *length);
    void (*receive)(int32_t from, void *bytes, size_t length);
    void (*finish)(void);
} SortieMpiLink;

SORTIE_BEGIN_PUBLIC
extern const SortieMpiLink sortie_link_1;
SORTIE_END_PUBLIC

#endif
