// Makes a shared object a plug-in. Write, once in it, one of:
//
//     SORTIE_PLUGIN(planner) = {.part = {.name = "mine"}, .decide = decide};
//     SORTIE_PLUGIN(learner) = {.part = {.name = "mine"}, .act = act, .learn = learn};
#ifndef SORTIE_ENGINE_PLUGIN_H
#define SORTIE_ENGINE_PLUGIN_H

#include "engine/learner.h"

SORTIE_BEGIN_PUBLIC

// What Sortie looks for. Declaring them here exports them, from C++ too.
extern const int sortie_plugin_interface;
extern const SortiePlannerType sortie_plugin_planner;
extern const SortieLearnerType sortie_plugin_learner;

SORTIE_END_PUBLIC

#define SORTIE_PLUGIN(noun)                                                                        \
    const int sortie_plugin_interface = SORTIE_INTERFACE;                                          \
    __typeof__(sortie_plugin_##noun) sortie_plugin_##noun

#endif
