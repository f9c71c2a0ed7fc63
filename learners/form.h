// Most learners have two forms, one on a table and one on features, and take one as they are made.
#ifndef SORTIE_LEARNERS_FORM_H
#define SORTIE_LEARNERS_FORM_H

#include "engine/learner.h"

enum { SORTIE_TABLE, SORTIE_LINEAR };

#define SORTIE_FEATURES_OPTION(Settings)                                                           \
    {                                                                                              \
        "features", SORTIE_CHOICE, offsetof(Settings, features), "table",                          \
            "a table of the states visited, or weights on features of each order",                 \
            .choices = "table|linear"                                                              \
    }

// The hooks of a learner's form on a table, or on features.
typedef SortieLearnerType SortieLearnerForm;

// From a learner's `create`: gives it the hooks of the form, and runs the form's `create`.
bool sortie_form_take(SortieLearner *learner, const SortieLearnerForm *form, SortieError *error);

#endif
