// The files that the viewer reads and writes.
#include "render/view/inside.h"

#include <string.h>
#include <unistd.h>

static const double look_seconds = 0.2;

// A mistyped name or option is refused here; making the planner may take long, and comes later.
static bool check_flier(ViewChoice flier, const SortieModel *model, SortieError *error) {
    if (flier.mode == VIEW_MANUAL) {
        return sortie_mission_of(model) ||
               sortie_fail(error, SORTIE_BAD_INPUT, "manual flies only missions, and this is %s",
                           model->kind->name);
    }
    bool learns = flier.mode == VIEW_LEARNER;
    SortieArena arena = {0};
    void *settings;
    bool known =
        flier.mode == VIEW_REPLAY ||
        sortie_part_resolve(learns ? sortie_catalog()->learners : sortie_catalog()->planners,
                            learns ? "learner" : "planner", flier.spec, model->kind, &settings,
                            &arena, error);
    sortie_arena_free(&arena);
    return known;
}

SortieLoaded *view_load(SortieViewer *viewer, SortieError *error) {
    SortieLoaded *loaded = sortie_alloc(1, sizeof *loaded, error);
    if (!loaded) {
        return NULL;
    }
    loaded->users = 1;
    SortieSource source = viewer->options.source;
    source.path = viewer->watched ? viewer->watched : source.path;
    SortieScenario *scenario = &loaded->scenario;
    bool good =
        sortie_scenario_load(scenario, &source, error) &&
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

static bool same_text(const SortieText *a, const SortieText *b) {
    return a->length == b->length && memcmp(a->data, b->data, a->length) == 0;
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
    if (!loaded || same_text(&loaded->scenario.text, &viewer->loaded->scenario.text)) {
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

// The first of "stem-1.ending", "stem-2.ending", ... that is not taken.
static const char *new_name(SortieText *name, const char *stem, const char *ending) {
    struct stat file;
    int32_t number = 0;
    do {
        sortie_text_clear(name);
        sortie_text_printf(name, "%s-%d.%s", stem, ++number, ending);
    } while (lstat(sortie_text_string(name), &file) == 0);
    return sortie_text_string(name);
}

static bool draw_window(cairo_t *cr, SortieBox page, const void *viewer) {
    return view_draw((SortieScreen *)viewer, cr, page);
}

void view_screenshot(SortieViewer *viewer) {
    SortieText name = {0};
    SortieError error = {0};
    sortie_text_clear(&viewer->notice);
    SortiePicture picture = {viewer->frame.page.width, viewer->frame.page.height,
                             viewer->frame.scale, draw_window, viewer};
    if (sortie_picture_save(&picture, new_name(&name, "sortie", "png"), &error)) {
        view_notice(viewer, "Saved the screenshot as %s", name.data);
    } else {
        view_notice(viewer, "%s", sortie_error_text(&error));
    }
    sortie_error_clear(&error);
    sortie_text_free(&name);
}

void view_save_plan(SortieViewer *viewer) {
    if (viewer->flier.mode != VIEW_MANUAL) {
        view_notice(viewer, "Only a manual flight is saved here; `sortie plan --out` saves a "
                            "planner's plan");
        return;
    }
    SortieText name = {0}, file = {0};
    SortieError error = {0};
    const char *path =
        viewer->options.plan_path ? viewer->options.plan_path : new_name(&name, "flight", "json");
    if (sortie_manual_plan(&viewer->flight, &file, &error) &&
        sortie_file_write(path, &file, &error)) {
        view_notice(viewer, "Saved. Fly it with --planner follow:plan=%s", path);
    } else {
        view_notice(viewer, "%s", sortie_error_text(&error));
    }
    sortie_error_clear(&error);
    sortie_text_free(&name);
    sortie_text_free(&file);
}
