// What the keys and the buttons do.
#include "agents/orders.h"
#include "problems/tracking/tracking.h"
#include "render/view/auction.h"

const ViewBinding view_bindings[] = {
    {' ', false, {VIEW_PLAY, 0}, "Space", "play or pause"},
    {SORTIE_KEY_RIGHT, false, {VIEW_STEP, 1}, "← →", "step back or on by a tick"},
    {SORTIE_KEY_LEFT, false, {VIEW_STEP, -1}, NULL, NULL},
    {SORTIE_KEY_PAGE_DOWN, false, {VIEW_STEP, 1}, NULL, NULL}, // as a presenter's remote sends
    {SORTIE_KEY_PAGE_UP, false, {VIEW_STEP, -1}, NULL, NULL},
    {SORTIE_KEY_HOME, false, {VIEW_SEEK, 0}, "Home End", "go to the start or the end"},
    {SORTIE_KEY_END, false, {VIEW_SEEK, INT32_MAX}, NULL, NULL},
    {0, false, {0}, "drag the timeline", "scrub; the wheel scrolls its rows"},
    {SORTIE_KEY_UP, false, {VIEW_SPEED, 1}, "↑ ↓", "faster or slower"},
    {SORTIE_KEY_DOWN, false, {VIEW_SPEED, -1}, NULL, NULL},
    {'n', false, {VIEW_EPISODE, 1}, "N B", "next episode, or the one before"},
    {'b', false, {VIEW_EPISODE, -1}, NULL, NULL},
    {'p', false, {VIEW_PLANNERS, 0}, "P", "switch planner, on the same luck"},
    {'a', false, {VIEW_AUCTION, 0}, "A", "step through a CBBA auction from here"},
    {SORTIE_KEY_TAB, false, {VIEW_NEXT_THING, 1}, "click, Tab", "select a UAV, target or site"},
    {'+', false, {VIEW_ZOOM, 1}, "wheel, + −", "zoom; drag the map to pan"},
    {'=', false, {VIEW_ZOOM, 1}, NULL, NULL},
    {'-', false, {VIEW_ZOOM, -1}, NULL, NULL},
    {'f', false, {VIEW_FIT, 0}, "F", "fit the map to the window"},
    {'s', false, {VIEW_SCREENSHOT, 0}, "S", "save a screenshot"},
    {'w', false, {VIEW_ORDER, SORTIE_ORDER_WAIT}, "W, Enter", "manual: this UAV waits; all wait"},
    {SORTIE_KEY_ENTER, false, {VIEW_FLY, 0}, NULL, NULL},
    {'s', true, {VIEW_SAVE_PLAN, 0}, "Ctrl+S", "manual: save the flight as a plan"},
    {'?', false, {VIEW_HELP, 0}, "?", "this help"},
    {SORTIE_KEY_ESCAPE, false, {VIEW_DISMISS, 0}, "Esc", "close a box, or clear the selection"},
    {'q', false, {VIEW_QUIT, 0}, "Q", "quit"},
    {'q', true, {VIEW_QUIT, 0}, NULL, NULL},
    {0},
};

const char *view_thing_name(const SortieViewer *viewer, SortieThing thing) {
    const SortieModel *model = viewer->model;
    if (thing.type == SORTIE_THING_UAV) {
        return model->kind->agent_name(model, thing.index);
    }
    return viewer->mission ? model->kind->entity_name(model, sortie_entity_of(thing))
                           : ((const SortieTracking *)model)->target_names[thing.index];
}

static int32_t count_of(const SortieViewer *viewer, SortieThingType type) {
    const SortieMission *mission = viewer->mission;
    if (type == SORTIE_THING_UAV) {
        return viewer->model->agents;
    }
    if (type == SORTIE_THING_TARGET) {
        return mission ? mission->target_count : ((const SortieTracking *)viewer->model)->targets;
    }
    return type == SORTIE_THING_SAM && mission ? mission->sam_count : 0;
}

SortieAction view_selecting(SortieThing thing) {
    return (SortieAction){VIEW_SELECT_UAV + (int32_t)thing.type - SORTIE_THING_UAV, thing.index};
}

void view_select(SortieViewer *viewer, SortieThing thing) {
    bool exists = thing.index < count_of(viewer, thing.type);
    viewer->selected = exists ? thing : (SortieThing){0};
    viewer->reveals_selected = true;
}

// Goes round the UAVs, the targets and the sites.
static void select_next(SortieViewer *viewer, int32_t direction) {
    SortieThing thing = viewer->selected;
    thing.index += direction;
    if (thing.type == SORTIE_THING_NONE) {
        thing = (SortieThing){direction > 0 ? SORTIE_THING_SAM : SORTIE_THING_UAV, -1};
    }
    while (thing.index < 0 || thing.index >= count_of(viewer, thing.type)) {
        thing.type = SORTIE_THING_UAV + (thing.type - SORTIE_THING_UAV + 3 + direction) % 3;
        thing.index = direction > 0 ? 0 : count_of(viewer, thing.type) - 1;
    }
    view_select(viewer, thing);
}

static void play_or_pause(SortieViewer *viewer) {
    if (viewer->playback.playing) {
        sortie_playback_pause(&viewer->playback);
        return;
    }
    if (view_at_the_end(viewer) && viewer->flier.mode != VIEW_LEARNER) {
        viewer->playback.time = 0;
    }
    sortie_playback_play(&viewer->playback);
}

// A new flight plays if the last one was playing, or had played to its end.
static void start_anew(SortieViewer *viewer) {
    if (view_at_the_end(viewer)) {
        sortie_playback_play(&viewer->playback);
    }
}

static void dismiss(SortieViewer *viewer) {
    if (viewer->auction) {
        view_close_auction(viewer);
    } else if (viewer->selected.type != SORTIE_THING_NONE) {
        view_select(viewer, (SortieThing){0});
    } else {
        viewer->screen.done = viewer->options.guest;
    }
}

static void move_in_time(SortieViewer *viewer, SortieAction action) {
    viewer->resumes = false;
    viewer->first_line = 0;
    if (viewer->auction && action.command != VIEW_PLAY) {
        view_step_auction(viewer, action.command == VIEW_STEP ? action.argument
                                  : action.argument > 0       ? INT16_MAX
                                                              : INT16_MIN);
    } else if (action.command == VIEW_PLAY) {
        view_close_auction(viewer);
        play_or_pause(viewer);
    } else if (action.command == VIEW_STEP) {
        sortie_playback_step(&viewer->playback, action.argument);
    } else {
        sortie_playback_seek(&viewer->playback, action.argument);
    }
}

void view_act(SortieViewer *viewer, SortieAction action) {
    ViewDialog dialog = viewer->dialog;
    int32_t argument = action.argument;
    viewer->dialog = VIEW_NO_DIALOG;
    viewer->screen.changed = true;
    switch ((ViewCommand)action.command) {
    case VIEW_PLAY:
    case VIEW_STEP:
    case VIEW_SEEK:
        move_in_time(viewer, action);
        break;
    case VIEW_SPEED:
        sortie_playback_scale_speed(&viewer->playback, ldexp(1, argument));
        break;
    case VIEW_EPISODE:
        if (viewer->news.episode + argument >= 0) {
            int64_t episode = viewer->news.episode;
            start_anew(viewer);
            view_begin(viewer, episode + argument);
            viewer->came_from = viewer->flier.mode == VIEW_REPLAY ? episode : -1;
        }
        break;
    case VIEW_CHOOSE:
        start_anew(viewer);
        view_switch(viewer, viewer->choices[argument]);
        break;
    case VIEW_PLANNERS:
        viewer->dialog = dialog == VIEW_PLANNER_DIALOG ? VIEW_NO_DIALOG : VIEW_PLANNER_DIALOG;
        break;
    case VIEW_HELP:
        viewer->dialog = dialog == VIEW_HELP_DIALOG ? VIEW_NO_DIALOG : VIEW_HELP_DIALOG;
        break;
    case VIEW_AUCTION:
        view_toggle_auction(viewer);
        break;
    case VIEW_FIT:
        viewer->camera_moved = false;
        break;
    case VIEW_ZOOM:
        view_zoom(viewer, sortie_box_centre(viewer->camera.box), 2 * argument);
        break;
    case VIEW_NEXT_THING:
        select_next(viewer, argument);
        break;
    case VIEW_SELECT_UAV:
    case VIEW_SELECT_TARGET:
    case VIEW_SELECT_SAM:
        view_select(viewer,
                    (SortieThing){SORTIE_THING_UAV + action.command - VIEW_SELECT_UAV, argument});
        break;
    case VIEW_ORDER:
        view_give_order(viewer, argument);
        break;
    case VIEW_FLY:
        view_fly_orders(viewer);
        break;
    case VIEW_SAVE_PLAN:
        view_save_plan(viewer);
        break;
    case VIEW_SCREENSHOT:
        view_screenshot(viewer);
        break;
    case VIEW_DISMISS:
        if (dialog == VIEW_NO_DIALOG) {
            dismiss(viewer);
        }
        break;
    case VIEW_QUIT:
        viewer->screen.done = true;
        break;
    default:
        break;
    }
}
