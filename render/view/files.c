// The files that the viewer reads and writes.
#include "render/view/inside.h"

#include "engine/file.h"
#include "render/files.h"

#include <string.h>

static const double look_seconds = 0.2;

static bool check_flier(ViewChoice flier, const SortieModel *model, SortieError *error) {
    if (flier.mode == VIEW_MANUAL) {
        return sortie_mission_of(model) ||
               sortie_fail(error, SORTIE_BAD_INPUT, "manual flies only missions, and this is %s",
                           model->kind->name);
    }
    return flier.mode == VIEW_REPLAY ||
           sortie_errand_check_spec(flier.spec, flier.mode == VIEW_LEARNER, model->kind, error);
}

SortieLoaded *view_load(SortieViewer *viewer, SortieError *error) {
    SortieSource source = viewer->options.source;
    source.path = viewer->watched ? viewer->watched : source.path;
    SortieLoaded *loaded = sortie_loaded_open(&source, error);
    if (!loaded) {
        return NULL;
    }
    const SortieScenario *scenario = &loaded->scenario;
    bool good =
        sortie_scene_require(scenario->world, scenario->path, error) &&
        check_flier(view_asked_for(&viewer->options, scenario->world), scenario->world, error) &&
        (!viewer->loaded || viewer->flier.mode != VIEW_MANUAL ||
         check_flier(viewer->flier, scenario->world, error));
    if (!good) {
        sortie_loaded_release(loaded);
        return NULL;
    }
    if (!viewer->loaded && !source.text && strcmp(source.path, "-") != 0 &&
        stat(scenario->path, &viewer->saved) == 0 && S_ISREG(viewer->saved.st_mode)) {
        viewer->watched = sortie_arena_string(&viewer->arena, scenario->path);
    }
    return loaded;
}

static bool same_save(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

void view_watch_file(SortieViewer *viewer) {
    if (!viewer->watched || viewer->now - viewer->looked_at < look_seconds) {
        return;
    }
    viewer->looked_at = viewer->now;
    struct stat file = {0};
    stat(viewer->watched, &file);
    if (same_save(&file, &viewer->saved)) {
        return;
    }
    viewer->saved = file;
    viewer->screen.changed = true;
    sortie_error_clear(&viewer->broken);
    SortieLoaded *loaded = view_load(viewer, &viewer->broken);
    if (!loaded || sortie_same_contents(&loaded->scenario.text, &viewer->loaded->scenario.text)) {
        sortie_loaded_release(loaded);
        return;
    }
    // The same moment of the same episode shows best what the change did.
    bool playing = viewer->playback.playing || viewer->resumes;
    int32_t tick = viewer->playback.goal;
    view_adopt(viewer, loaded);
    sortie_playback_seek(&viewer->playback, tick);
    viewer->resumes = playing && viewer->flier.mode != VIEW_MANUAL;
    view_notice(viewer, "Reloaded %s", viewer->watched);
}

static bool draw_window(cairo_t *cr, SortieBox page, const void *viewer) {
    return view_draw((SortieScreen *)viewer, cr, page);
}

void view_screenshot(SortieViewer *viewer) {
    SortieFileName name = sortie_unused_name("sortie", "png");
    SortieError error = {0};
    sortie_text_clear(&viewer->notice);
    SortiePicture picture = {viewer->frame.page.width, viewer->frame.page.height,
                             viewer->frame.scale, draw_window, viewer};
    if (sortie_picture_save(&picture, name.text, &error)) {
        view_notice(viewer, "Saved the screenshot as %s", name.text);
    } else {
        view_notice(viewer, "%s", sortie_error_text(&error));
    }
    sortie_error_clear(&error);
}

void view_save_plan(SortieViewer *viewer) {
    if (viewer->flier.mode != VIEW_MANUAL) {
        view_notice(viewer, "Only a manual flight is saved here; `sortie plan --out` saves a "
                            "planner's plan");
        return;
    }
    SortieFileName name = sortie_unused_name("flight", "json");
    SortieText file = {0};
    SortieError error = {0};
    const char *path = viewer->options.plan_path ? viewer->options.plan_path : name.text;
    if (sortie_manual_plan(&viewer->flight, &file, &error) &&
        sortie_file_write(path, &file, &error)) {
        view_notice(viewer, "Saved. Fly it with --planner follow:plan=%s", path);
    } else {
        view_notice(viewer, "%s", sortie_error_text(&error));
    }
    sortie_error_clear(&error);
    sortie_text_free(&file);
}
