// The flat interface that the Python package calls: numbers, strings and buffers only. A session is
// a loaded scenario with a seed. One thread at a time uses it, but any may stop it.
#ifndef SORTIE_BINDINGS_SESSION_H
#define SORTIE_BINDINGS_SESSION_H

#include "engine/planner.h"
#include "study/scenario.h"

#include <stdatomic.h>

// What the caller's own planner reads and fills in.
typedef struct SortieQuestion {
    const char *view; // the state and the legal orders, as JSON
    uint64_t bits;    // random, and fixed by the seed, the episode and the tick
    int32_t *orders;
    bool exact; // every outcome is being walked through, so `bits` means nothing
} SortieQuestion;

typedef struct SortieSession {
    SortiePlannerType callback_type; // first, so that its planner can find the session
    bool (*answer)(void);
    SortieQuestion *question;
    SortieCatalog catalog;

    SortieScenario scenario;
    SortieSetup setup;
    SortieText out;
    SortieError error;
    atomic_bool stopped;
} SortieSession;

SORTIE_BEGIN_PUBLIC

const char *sortie_session_version(void);

// NULL if out of memory. `set` and `believe` end with NULL. Check the status next.
SortieSession *sortie_session_open(const char *path, const char *text, const char **set,
                                   const char **believe);
void sortie_session_close(SortieSession *session);

// 0 keeps the default threads or memory.
void sortie_session_configure(SortieSession *session, uint64_t seed, int32_t threads,
                              uint64_t memory);
void sortie_session_stop(SortieSession *session);

// After a call that returned false or NULL. Clear the error before the next call.
int32_t sortie_session_status(const SortieSession *session);
const char *sortie_session_error(const SortieSession *session);
void sortie_session_clear(SortieSession *session);

// callback.c: lists a planner named "python", which fills in `question` and calls `answer`. From
// then on, all work is done on the calling thread.
bool sortie_session_add_planner(SortieSession *session, SortieQuestion *question,
                                bool (*answer)(void));

// jobs.c: each gives what its command prints with --json, valid until the next call, or NULL.
const char *sortie_session_scenario(SortieSession *session);
const char *sortie_session_run(SortieSession *session, const char *planner_spec, int64_t episodes,
                               int64_t first, bool rows);
const char *sortie_session_solve(SortieSession *session, const char *planner, const char *method);
const char *sortie_session_plan(SortieSession *session, const char *planner_spec, const char *out);
// If it fails after useful work it still gives that, so check the status.
const char *sortie_session_learn(SortieSession *session, const char *learner, int64_t steps,
                                 int64_t runs, int64_t episodes, int32_t points, const char *out);

// A line for each option in a learner's spec that has no effect beside the others.
const char *sortie_session_review_learner(SortieSession *session, const char *learner);

SORTIE_END_PUBLIC

// The session's text, or NULL if the job was not `done` or the text ran out of memory.
const char *sortie_session_output(SortieSession *session, bool done);

#endif
