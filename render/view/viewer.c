// The viewer's life: what flies, and how it keeps up with the clock and with its errands.
#include "render/view/auction.h"

#include "engine/file.h"
#include "render/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const double notice_seconds = 5, visit_seconds = 0.04, idle_seconds = 0.25;
static const double point_seconds = 0.75; // between points of the learning curve, at speed 1
static const double hold_seconds = 1;     // between a learner's episodes

void view_notice(SortieViewer *viewer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sortie_text_clear(&viewer->notice);
    sortie_text_vprintf(&viewer->notice, format, arguments);
    va_end(arguments);
    viewer->notice_until = viewer->now + notice_seconds;
    viewer->screen.changed = true;
}

int32_t view_tick(const SortieViewer *viewer) {
    return (int32_t)viewer->playback.time;
}

// A horizon that stands for "no limit" would squeeze the flight into one pixel.
int32_t view_span(const SortieViewer *viewer) {
    int64_t span = viewer->model->horizon;
    if (span > 100000) {
        span = 100;
        while (span < sortie_recording_end(&viewer->flight)) {
            span *= 2;
        }
    }
    return (int32_t)fmin((double)span, viewer->model->horizon);
}

bool view_at_the_end(const SortieViewer *viewer) {
    return sortie_recording_over(&viewer->flight) &&
           view_tick(viewer) == sortie_recording_end(&viewer->flight);
}

bool view_waits(const SortieViewer *viewer) {
    return viewer->news.busy && !sortie_recording_over(&viewer->flight) &&
           viewer->playback.time >= sortie_recording_end(&viewer->flight);
}

void view_begin(SortieViewer *viewer, int64_t episode) {
    view_close_auction(viewer);
    sortie_recording_cut(&viewer->flight, 0);
    sortie_error_clear(&viewer->failure);
    viewer->wish.take++;
    viewer->graded_take++;
    viewer->wish.episode = viewer->news.episode = episode;
    viewer->playback.time = viewer->playback.goal = 0;
    viewer->first_line = 0;
    viewer->held = 0;
    viewer->came_from = -1;
    viewer->screen.changed = true;
    if (viewer->flier.mode == VIEW_MANUAL) {
        viewer->playback.playing = false;
        sortie_manual_begin(&viewer->manual, &viewer->flight, viewer->options.seed, episode);
    }
}

static void dismiss_errands(SortieViewer *viewer) {
    view_close_auction(viewer);
    sortie_recording_cut(&viewer->flight, 0);
    sortie_manual_close(&viewer->manual);
    sortie_errand_retire(viewer->crew, &viewer->retired);
    sortie_errand_retire(viewer->judge, &viewer->retired);
    viewer->crew = viewer->judge = NULL;
}

static bool hire(SortieViewer *viewer, SortieError *error) {
    const SortieViewOptions *options = &viewer->options;
    ViewChoice flier = viewer->flier;
    if (flier.mode == VIEW_MANUAL || flier.mode == VIEW_LEARNER) {
        viewer->judge = sortie_judge_start(flier.mode == VIEW_LEARNER, viewer->loaded,
                                           options->seed, options->control, error);
    }
    if (flier.mode == VIEW_MANUAL) {
        return viewer->judge &&
               sortie_manual_open(&viewer->manual, viewer->model, &viewer->failure);
    }
    SortieCrewOrders orders = {.planner = flier.mode == VIEW_PLANNER ? flier.spec : NULL,
                               .learner = flier.mode == VIEW_LEARNER ? flier.spec : NULL,
                               .trace = flier.mode == VIEW_REPLAY ? options->trace : NULL,
                               .steps = options->steps};
    viewer->crew =
        sortie_crew_start(&orders, viewer->loaded, options->seed, options->control, error);
    return viewer->crew != NULL;
}

void view_switch(SortieViewer *viewer, ViewChoice flier) {
    int64_t episode = viewer->news.episode;
    dismiss_errands(viewer);
    viewer->flier = flier;
    viewer->news = (SortieCrewNews){.episode = episode, .expected = NAN, .busy = true};
    viewer->verdict = (SortieVerdict){.optimum = NAN, .planner_mean = NAN};
    viewer->curve_pace = 1;
    viewer->playback.time = viewer->playback.goal = 0;
    if (hire(viewer, &viewer->failure)) {
        view_begin(viewer, episode < 0 && flier.mode != VIEW_REPLAY ? 0 : episode);
    } else {
        sortie_manual_close(&viewer->manual);
        viewer->flier.mode = VIEW_PLANNER;
    }
    viewer->news.busy = viewer->crew != NULL;
}

// The thing of the same type and id in another version of the scenario.
static SortieThing find_again(const SortieViewer *viewer, const SortieModel *model) {
    const SortieMission *mission = sortie_mission_of(model);
    SortieEntity entity = sortie_entity_of(viewer->selected);
    if (!mission || !viewer->mission || !entity.automaton) {
        return (SortieThing){0};
    }
    const char *id = model->kind->entity_name(viewer->model, entity);
    int32_t count = viewer->selected.type == SORTIE_THING_UAV      ? mission->uav_count
                    : viewer->selected.type == SORTIE_THING_TARGET ? mission->target_count
                                                                   : mission->sam_count;
    for (entity.index = 0; entity.index < count; entity.index++) {
        if (strcmp(model->kind->entity_name(model, entity), id) == 0) {
            return sortie_thing_of(entity);
        }
    }
    return (SortieThing){0};
}

void view_adopt(SortieViewer *viewer, SortieLoaded *loaded) {
    const SortieModel *model = loaded->scenario.world;
    SortieRecording flight;
    if (!sortie_recording_open(&flight, model, &viewer->broken)) {
        sortie_loaded_release(loaded);
        return;
    }
    // Unless another flier was chosen, it follows the scenario's default.
    bool by_default = !viewer->model || viewer->flier.spec == viewer->choices[0].spec;
    viewer->selected = find_again(viewer, model);
    viewer->hovered = (SortieThing){0};
    dismiss_errands(viewer);
    sortie_recording_close(&viewer->flight);
    sortie_loaded_release(viewer->loaded);
    viewer->flight = flight;
    viewer->loaded = loaded;
    viewer->model = model;
    viewer->mission = sortie_mission_of(model);
    view_list_choices(viewer);
    view_switch(viewer, by_default ? viewer->choices[0] : viewer->flier);
}

static void visit_errands(SortieViewer *viewer) {
    int32_t strides = viewer->flight.stride_count;
    SortieCrewNews old = viewer->news;
    bool fresh = false;
    viewer->wish.tick = sortie_playback_needs(&viewer->playback);
    viewer->wish.points = (int32_t)fmin(viewer->curve_pace, SORTIE_CREW_POINTS);
    if (viewer->crew) {
        fresh = !sortie_crew_visit(viewer->crew, &viewer->wish, &viewer->news, &viewer->flight,
                                   &viewer->failure);
    }
    if (viewer->failure.count > 0 && viewer->came_from >= 0 && viewer->flight.stride_count == 0) {
        view_notice(viewer, "%s", sortie_error_text(&viewer->failure));
        view_begin(viewer, viewer->came_from);
    }
    if (viewer->judge) {
        SortieRecording *graded = viewer->flier.mode == VIEW_MANUAL ? &viewer->flight : NULL;
        fresh |= sortie_judge_visit(viewer->judge, &viewer->verdict, graded, viewer->graded_take);
    }
    fresh |= view_visit_auction(viewer);
    sortie_errands_reap(&viewer->retired, false);
    viewer->screen.changed |=
        fresh || strides != viewer->flight.stride_count || old.busy != viewer->news.busy ||
        old.point_count != viewer->news.point_count ||
        isnan(old.expected) != isnan(viewer->news.expected) ||
        (view_waits(viewer) && old.progress.done != viewer->news.progress.done);
}

// A learner trains while it plays, and flies one episode after another.
static void pace_learner(SortieViewer *viewer, double seconds, bool was_playing) {
    SortiePlayback *playback = &viewer->playback;
    if (viewer->flier.mode != VIEW_LEARNER || !was_playing || viewer->failure.count > 0) {
        return;
    }
    viewer->curve_pace += seconds * playback->speed / point_seconds;
    if (!playback->playing) {
        playback->playing = true;
        viewer->held += seconds * playback->speed;
        if (viewer->held >= hold_seconds) {
            view_begin(viewer, viewer->news.episode + 1);
        }
    }
}

static void pass_time(SortieViewer *viewer, double seconds) {
    SortiePlayback *playback = &viewer->playback;
    SortiePlayback before = *playback;
    bool ends = sortie_recording_over(&viewer->flight) || viewer->failure.count > 0 ||
                viewer->flier.mode == VIEW_MANUAL;
    playback->pace = sortie_playback_pace(view_span(viewer));
    sortie_playback_advance(playback, seconds, sortie_recording_end(&viewer->flight), ends);
    pace_learner(viewer, seconds, before.playing);
    if (viewer->resumes && sortie_playback_rests(playback)) {
        viewer->resumes = false;
        sortie_playback_play(playback);
    }
    if (viewer->flier.mode == VIEW_MANUAL) {
        sortie_manual_attend(&viewer->manual, &viewer->flight, playback->goal);
    }
    viewer->screen.changed |= before.time != playback->time || before.goal != playback->goal ||
                              before.playing != playback->playing;
}

static double update(SortieScreen *screen, double now) {
    SortieViewer *viewer = (SortieViewer *)screen;
    // The time that it slept through before a key was pressed is not time played.
    double seconds = fmin(now - viewer->now, viewer->was_moving ? idle_seconds : 0);
    viewer->now = now;
    view_watch_file(viewer);
    visit_errands(viewer);
    pass_time(viewer, seconds);
    visit_errands(viewer);
    if (viewer->notice.length > 0 && now >= viewer->notice_until) {
        sortie_text_clear(&viewer->notice);
        screen->changed = true;
    }
    viewer->was_moving = !sortie_playback_rests(&viewer->playback);
    if (viewer->was_moving && !view_waits(viewer)) {
        return 0;
    }
    bool busy = viewer->news.busy || viewer->verdict.busy || view_auction_busy(viewer);
    return busy ? visit_seconds : idle_seconds;
}

const char *view_name(const SortieViewer *viewer) {
    const char *path = sortie_file_label(viewer->loaded->scenario.path);
    return viewer->model->name[0] ? viewer->model->name : sortie_base_name(path);
}

static void title(const SortieScreen *screen, SortieText *text) {
    const SortieViewer *viewer = (const SortieViewer *)screen;
    sortie_text_printable(text, view_name(viewer));
    sortie_text_printf(text, " - ");
    sortie_text_printable(text, viewer->flier.spec);
    sortie_text_printf(text, " - episode %" PRId64 ", tick %d, %s",
                       viewer->news.episode < 0 ? 0 : viewer->news.episode, view_tick(viewer),
                       viewer->failure.count > 0                   ? "failed"
                       : view_waits(viewer)                        ? "thinking"
                       : !sortie_playback_rests(&viewer->playback) ? "playing"
                       : view_at_the_end(viewer)                   ? "over"
                                                                   : "paused");
    view_auction_title(viewer, text);
    if (viewer->selected.type != SORTIE_THING_NONE) {
        sortie_text_printf(text, " - ");
        sortie_text_printable(text, view_thing_name(viewer, viewer->selected));
    }
    sortie_text_printf(text, "%s - Sortie", viewer->broken.count > 0 ? " - file has errors" : "");
}

SortieViewer *sortie_viewer_create(const SortieViewOptions *options, SortieError *error) {
    SortieViewer *viewer = sortie_alloc(1, sizeof *viewer, error);
    if (!viewer) {
        return NULL;
    }
    viewer->screen = (SortieScreen){update, view_input, view_draw, title, .changed = true};
    viewer->options = *options;
    viewer->news.episode = options->episode;
    viewer->playback = (SortiePlayback){.playing = !options->paused, .pace = 1, .speed = 1};
    SortieLoaded *loaded = view_load(viewer, error);
    if (loaded) {
        view_adopt(viewer, loaded);
    }
    if (!viewer->loaded) {
        sortie_error_move(error, &viewer->broken);
        sortie_viewer_free(viewer);
        return NULL;
    }
    return viewer;
}

void sortie_viewer_free(SortieViewer *viewer) {
    if (!viewer) {
        return;
    }
    dismiss_errands(viewer);
    sortie_errands_reap(&viewer->retired, true);
    sortie_recording_close(&viewer->flight);
    sortie_loaded_release(viewer->loaded);
    sortie_error_clear(&viewer->broken);
    sortie_error_clear(&viewer->failure);
    sortie_text_free(&viewer->notice);
    sortie_arena_free(&viewer->arena);
    free(viewer);
}

SortieScreen *sortie_viewer_screen(SortieViewer *viewer) {
    return &viewer->screen;
}

const char *sortie_viewer_path(const SortieViewer *viewer) {
    return viewer->loaded->scenario.path;
}

bool sortie_viewer_closed(const SortieViewer *viewer) {
    return viewer->closed;
}

bool sortie_viewer_well(SortieViewer *viewer, SortieError *error) {
    return viewer->failure.count == 0 || sortie_error_move(error, &viewer->failure);
}
