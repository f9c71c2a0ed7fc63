// The list of fliers to switch between. The first is the one that was asked for.
#include "render/view/internal.h"

#include <string.h>

static void offer(SortieViewer *viewer, ViewMode mode, const char *spec, const char *summary) {
    for (int32_t i = 0; i < viewer->flier_count; i++) {
        ViewFlier *choice = &viewer->fliers[i];
        if (choice->mode == mode && strcmp(choice->spec, spec) == 0) {
            choice->summary = summary;
            return;
        }
    }
    if (viewer->flier_count < VIEW_MAX_FLIERS) {
        viewer->fliers[viewer->flier_count++] = (ViewFlier){mode, spec, summary};
    }
}

ViewFlier view_asked_for(const SortieViewOptions *options, const SortieModel *model) {
    const char *summary = "as given on the command line";
    if (options->trace) {
        return (ViewFlier){VIEW_REPLAY, options->planner, "the replay"};
    }
    if (options->learner) {
        return (ViewFlier){VIEW_LEARNER, options->learner, "the learner, from the start"};
    }
    if (!options->planner) {
        return (ViewFlier){VIEW_PLANNER, model->default_planner, "this scenario's default"};
    }
    bool manual = strcmp(options->planner, "manual") == 0;
    return (ViewFlier){manual ? VIEW_MANUAL : VIEW_PLANNER, options->planner, summary};
}

void view_list_fliers(SortieViewer *viewer) {
    viewer->fliers[0] = view_asked_for(&viewer->options, viewer->model);
    viewer->flier_count = 1;
    for (const SortiePart *const *each = sortie_catalog()->planners; *each; each++) {
        const SortiePart *part = *each;
        bool needs_a_file = strcmp(part->name, "follow") == 0 || strcmp(part->name, "policy") == 0;
        if (!needs_a_file && (!part->kind || strcmp(part->kind, viewer->model->kind->name) == 0)) {
            offer(viewer, VIEW_PLANNER, part->name, part->summary);
        }
    }
    if (viewer->mission) {
        offer(viewer, VIEW_MANUAL, "manual", "you give the orders, and see what each gave away");
    }
}
