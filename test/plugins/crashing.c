// A planner and a learner in one plug-in. Both only wait, but with three UAVs they crash.
// $CRASH says where and how, as in "decide:abort".
#include "engine/plugin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ONE_EPISODE_IN = 40 };

static int overflow(volatile const char *outer) { // NOLINT(misc-no-recursion)
    volatile char frame[512] = {(char)(*outer + 1)};
    return frame[1] ? 0 : overflow(frame) + frame[0];
}

// It leaves a trap for whichever cell next reads a scenario in this process.
static void damage(void) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    char *code = dlsym(RTLD_DEFAULT, "strtod");
    mprotect(code - (uintptr_t)code % page, page, PROT_READ);
}

static void reach(const char *place, const SortieSetup *setup) {
    const char *wish = getenv("CRASH");
    if (!wish || strncmp(wish, place, strlen(place)) != 0 || (setup && setup->model->agents != 3)) {
        return;
    }
    const char *how = strchr(wish, ':') + 1;
    if (strcmp(how, "abort") == 0) {
        abort();
    } else if (strcmp(how, "exit") == 0) {
        exit(0);
    } else if (strcmp(how, "overflow") == 0) {
        overflow("");
    } else if (strcmp(how, "damage") == 0) {
        damage();
    } else if (strcmp(how, "hang") == 0) {
        for (;;) {
            pause();
        }
    } else {
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    }
}

__attribute__((constructor)) static void load(void) {
    reach("load", NULL);
}

static bool create(SortiePlanner *planner, SortieError *error) {
    (void)error;
    reach("create", &planner->setup);
    return true;
}

static void destroy(SortiePlanner *planner) {
    reach("destroy", &planner->setup);
}

static bool open_pilot(SortiePilot *pilot, SortieError *error) {
    (void)error;
    reach("open", &pilot->planner->setup);
    return true;
}

static bool wait_all(const SortieSetup *setup, SortieDecision *decision) {
    memset(decision->orders, 0, (size_t)setup->model->agents * sizeof *decision->orders);
    return true;
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    reach("decide", &pilot->planner->setup);
    if (sortie_mix(decision->chance.stream) % ONE_EPISODE_IN == 0) {
        reach("seldom", &pilot->planner->setup);
    }
    return wait_all(&pilot->planner->setup, decision);
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    reach("act", &learner->setup);
    return wait_all(&learner->setup, decision);
}

static bool learn(SortieLearner *learner, const SortieExperience *step, SortieError *error) {
    (void)step, (void)error;
    reach("learn", &learner->setup);
    return true;
}

SORTIE_PLUGIN(planner) = {.part = {.name = "crashing"},
                          .create = create,
                          .destroy = destroy,
                          .open = open_pilot,
                          .decide = decide};
const SortieLearnerType sortie_plugin_learner = {
    .part = {.name = "crashing"}, .act = act, .learn = learn};
