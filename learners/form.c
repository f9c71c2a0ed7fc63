#include "learners/form.h"

bool sortie_form_take(SortieLearner *learner, const SortieLearnerForm *form, SortieError *error) {
    SortieLearnerType *type = sortie_arena_alloc(&learner->arena, 1, sizeof *type);
    if (!type) {
        return sortie_out_of_memory(error);
    }
    *type = *form;
    type->part = learner->type->part;
    type->destroy = learner->type->destroy;
    learner->type = type;
    return type->create(learner, error);
}
