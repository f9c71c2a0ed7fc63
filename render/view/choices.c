// The list of fliers to switch between. The first is the one that was asked for.
#include "render/view/inside.h"

#include <string.h>

static void offer(SortieViewer *viewer, ViewMode mode, const char *spec, const char *summary) {
    for (int32_t i = 0; i < viewer->choice_count; i++) {
        ViewChoice *choice = &viewer->choices[i];
        if (choice->mode == mode && strcmp(choice->spec, spec) == 0) {
            choice->summary = summary;
            return;
        }
    }
    if (viewer->choice_count < VIEW_MAX_PLANNERS) {
        viewer->choices[viewer->choice_count++] = (ViewChoice){mode, spec, summary};
    }
}

ViewChoice view_asked_for(const SortieViewOptions *options, const SortieModel *model) {
    const char *summary = "as given on the command line";
    if (options->trace) {
        return (ViewChoice){VIEW_REPLAY, options->planner, "the replay"};
    }
    if (options->learner) {
        return (ViewChoice){VIEW_LEARNER, options->learner, "the learner, from the start"};
    }
    if (!options->planner) {
        return (ViewChoice){VIEW_PLANNER, model->default_planner, "this scenario's default"};
    }
    bool manual = strcmp(options->planner, "manual") == 0;
    return (ViewChoice){manual ? VIEW_MANUAL : VIEW_PLANNER, options->planner, summary};
}

void view_list_choices(SortieViewer *viewer) {
    viewer->choices[0] = view_asked_for(&viewer->options, viewer->model);
    viewer->choice_count = 1;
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
