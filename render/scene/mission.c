// A mission's map: its layers in order, its symbols, and its legend.
#include "render/scene/drawer.h"
#include "render/scene/layers.h"
#include "render/scene/phrases.h"

static void widen(SortiePoint *low, SortiePoint *high, double x, double y, double reach) {
    *low = (SortiePoint){fmin(low->x, x - reach), fmin(low->y, y - reach)};
    *high = (SortiePoint){fmax(high->x, x + reach), fmax(high->y, y + reach)};
}

static void bounds(const SortieModel *model, SortiePoint *low, SortiePoint *high) {
    const SortieMission *mission = sortie_mission_of(model);
    *low = (SortiePoint){INFINITY, INFINITY};
    *high = (SortiePoint){-INFINITY, -INFINITY};
    for (int32_t i = 0; i < mission->node_count; i++) {
        widen(low, high, mission->nodes[i].x, mission->nodes[i].y, 0);
    }
    // A long range may run off the picture rather than shrink the nodes to a dot.
    double longest = fmax(high->x - low->x, high->y - low->y) / 4;
    for (int32_t i = 0; i < mission->sam_count; i++) {
        const SortieSam *sam = &mission->sams[i];
        widen(low, high, sam->x, sam->y, fmin(sam->range * 0.7, longest));
    }
}

static void draw_marks(SortieStamps *stamps, const SortiePlacement *placement,
                       const SortieMark *marks, int32_t count) {
    for (const SortieMark *mark = marks; mark < marks + count; mark++) {
        if (!sortie_placement_shows(placement, mark->at)) {
            continue;
        }
        if (placement->crowded && mark->radius == stamps->radius) {
            sortie_stamp(stamps, mark->symbol, mark->at);
        } else {
            sortie_symbol_draw(stamps->cr, mark);
        }
    }
}

static void draw_fixed(cairo_t *cr, const SortiePlacement *placement) {
    const SortieMission *mission = placement->mission;
    SortieStamps stamps = {.cr = cr, .radius = placement->radius};
    for (int32_t i = 0; i < mission->node_count; i++) {
        if (!mission->nodes[i].base && mission->nodes[i].target_count == 0) {
            draw_marks(&stamps, placement, &placement->nodes[i], 1);
        }
    }
    draw_marks(&stamps, placement, placement->targets, mission->target_count);
    draw_marks(&stamps, placement, placement->sams, mission->sam_count);
    for (int32_t i = 0; i < mission->node_count; i++) {
        draw_marks(&stamps, placement, &placement->nodes[i], mission->nodes[i].base);
    }
    sortie_stamps_free(&stamps);
}

static void draw_link(cairo_t *cr, const SortiePlacement *placement, SortiePixel from,
                      SortiePixel to, SortieColour colour, double width) {
    if (sortie_camera_clip(placement->camera, &from, &to)) {
        sortie_path_line(cr, from, to);
        sortie_paint_stroke(cr, colour, width);
    }
}

// Ties what was spread around a spot to its node.
static void draw_stems(cairo_t *cr, const SortiePlacement *placement) {
    for (int32_t i = 0; !placement->crowded && i < placement->mission->target_count; i++) {
        SortiePixel node = sortie_placement_node(placement, placement->mission->targets[i].node);
        draw_link(cr, placement, node, placement->targets[i].at, SORTIE_ORANGE, 2);
    }
}

static void draw_burst(cairo_t *cr, const SortieMark *mark, SortieColour colour, double share) {
    enum { RAYS = 10 };
    double inner = mark->radius * (1.2 + 0.3 * share), outer = inner + mark->radius * 0.5;
    for (int ray = 0; ray < RAYS; ray++) {
        double across = cos(2 * M_PI * ray / RAYS), down = sin(2 * M_PI * ray / RAYS);
        cairo_move_to(cr, mark->at.x + inner * across, mark->at.y + inner * down);
        cairo_line_to(cr, mark->at.x + outer * across, mark->at.y + outer * down);
    }
    sortie_paint_stroke(cr, colour, fmax(mark->radius / 6, 1));
}

static void draw_events(cairo_t *cr, const SortiePlacement *placement) {
    enum { MOST = 100 };
    const SortieScene *scene = placement->scene;
    for (int32_t i = scene->event_count > MOST ? scene->event_count - MOST : 0;
         i < scene->event_count; i++) {
        const SortieEvent *event = &scene->events[i];
        const SortieMark *own = sortie_placement_mark(placement, sortie_thing_of(event->entity));
        const SortieMark *other = sortie_placement_mark(placement, sortie_thing_of(event->partner));
        SortieSentence sentence;
        if (!sortie_phrase_event(scene->model, event, &sentence)) {
            continue;
        }
        if (other && event->event == SORTIE_THREAT_ENGAGE &&
            event->tick + 1 == placement->state->clock.tick) {
            sortie_paint_dashes(cr, 5);
            draw_link(cr, placement, own->at, other->at,
                      sentence.flash && own->symbol != SORTIE_SYMBOL_LOST ? other->colour
                                                                          : SORTIE_RED,
                      2);
            sortie_paint_dashes(cr, 0);
        }
        if (sentence.flash && sortie_placement_shows(placement, own->at)) {
            draw_burst(cr, own, sentence.colour, scene->share);
        }
    }
}

// A ring around the target closes as the engagement goes on.
static void draw_engagement(cairo_t *cr, const SortiePlacement *placement, int32_t index) {
    const SortieUavState *uav = &sortie_state_uavs(placement->state)[index];
    const SortieUavState *next = &sortie_state_uavs(placement->scene->next)[index];
    const SortieUavState *engaging = uav->task == SORTIE_ENGAGING ? uav : next;
    if (engaging->task == SORTIE_ENGAGING) {
        const SortieMark *target = &placement->targets[engaging->goal];
        double done = (uav->spent + placement->scene->share) / (engaging->spent + engaging->left);
        draw_link(cr, placement, placement->uavs[index].at, target->at, sortie_uav_colour(index),
                  2);
        if (sortie_placement_shows(placement, target->at)) {
            cairo_arc(cr, target->at.x, target->at.y, target->radius + 3, -M_PI_2,
                      2 * M_PI * done - M_PI_2);
            sortie_paint_stroke(cr, sortie_uav_colour(index), 3);
        }
    }
}

static void draw_uav(cairo_t *cr, const SortiePlacement *placement, int32_t index) {
    enum { MOST_DOTS = 5 };
    const SortieMark *mark = &placement->uavs[index];
    const SortieUavState *uav = &sortie_state_uavs(placement->state)[index];
    sortie_symbol_draw(cr, mark);
    if (placement->crowded || uav->phase == SORTIE_UAV_DEAD) {
        return;
    }
    SortiePixel above = {mark->at.x, mark->at.y - mark->radius - 6};
    int32_t tank = placement->mission->uavs[index].fuel;
    if (tank != SORTIE_UNLIMITED) {
        sortie_symbol_fuel(cr, above, 1.7 * mark->radius, uav->fuel / fmax(tank, 1), mark->colour);
        above.y -= 6;
    }
    if (uav->shots != SORTIE_UNLIMITED) {
        sortie_symbol_shots(cr, above, uav->shots < MOST_DOTS ? uav->shots : MOST_DOTS,
                            mark->colour);
    }
}

static bool draw_layers(cairo_t *cr, const SortiePlacement *placement, SortieTags *tags) {
    const SortieMission *mission = placement->mission;
    cairo_set_antialias(cr, placement->crowded ? CAIRO_ANTIALIAS_FAST : CAIRO_ANTIALIAS_DEFAULT);
    sortie_layer_ranges(cr, placement);
    sortie_layer_edges(cr, placement);
    sortie_layer_routes(cr, placement);
    sortie_layer_edge_notes(cr, placement, tags);
    draw_stems(cr, placement);
    for (int32_t i = 0; i < mission->uav_count; i++) {
        if (placement->uavs[i].symbol != SORTIE_SYMBOL_LOST) {
            draw_engagement(cr, placement, i);
        }
    }
    const SortieMark *selected = sortie_placement_mark(placement, placement->scene->selected);
    if (selected && sortie_placement_shows(placement, selected->at)) {
        sortie_symbol_halo(cr, selected->at, selected->radius);
    }
    draw_events(cr, placement);
    draw_fixed(cr, placement);
    bool captioned = sortie_layer_captions(placement, tags);
    for (int32_t i = 0; i < mission->uav_count; i++) {
        if (sortie_placement_shows(placement, placement->uavs[i].at)) {
            draw_uav(cr, placement, i);
        }
    }
    return captioned;
}

static bool draw(cairo_t *cr, const SortieScene *scene, const SortieCamera *camera) {
    SortiePlacement placement;
    SortieTags tags = {0};
    bool drawn = sortie_placement_make(&placement, scene, camera) &&
                 sortie_tags_open(&tags, cr, camera->box, placement.radius >= 12 ? 13 : 12) &&
                 draw_layers(cr, &placement, &tags);
    sortie_tags_close(&tags);
    sortie_placement_free(&placement);
    return drawn;
}

static SortieThing pick(const SortieScene *scene, const SortieCamera *camera, SortiePixel at) {
    SortiePlacement placement;
    SortieThing thing = {0};
    if (sortie_placement_make(&placement, scene, camera)) {
        thing = sortie_placement_pick(&placement, at);
    }
    sortie_placement_free(&placement);
    return thing;
}

static void find_symbols(const SortieMission *mission, bool *used) {
    for (int32_t i = 0; i < mission->node_count; i++) {
        used[mission->nodes[i].refuel ? SORTIE_SYMBOL_REFUEL : SORTIE_SYMBOL_BASE] |=
            mission->nodes[i].base;
    }
    for (const SortieUav *uav = mission->uavs; uav < mission->uavs + mission->uav_count; uav++) {
        used[uav->role == SORTIE_WEASEL ? SORTIE_SYMBOL_WEASEL : SORTIE_SYMBOL_STRIKER] = true;
        used[SORTIE_SYMBOL_FUEL] |= uav->fuel != SORTIE_UNLIMITED;
        used[SORTIE_SYMBOL_SHOTS] |= uav->shots != SORTIE_UNLIMITED;
    }
    for (int32_t i = 0; i < mission->target_count; i++) {
        const SortieTarget *target = &mission->targets[i];
        used[SORTIE_SYMBOL_OPEN] = used[SORTIE_SYMBOL_DONE] = used[SORTIE_SYMBOL_CAPTION] = true;
        used[SORTIE_SYMBOL_EXPIRED] = true;
        used[SORTIE_SYMBOL_EARLY] |= target->open > 0;
        used[SORTIE_SYMBOL_HIDDEN] |= target->hiding.hidden || target->hiding.hide > 0;
        used[SORTIE_SYMBOL_UNKNOWN] |= !target->hiding.known;
        used[SORTIE_SYMBOL_MISSED] |= !target->retry && target->success.others < 1;
    }
    for (int32_t i = 0; i < mission->sam_count; i++) {
        SortieHiding hiding = mission->sams[i].hiding;
        used[SORTIE_SYMBOL_SAM] = true;
        used[SORTIE_SYMBOL_SAM_HIDDEN] |= hiding.hidden || hiding.hide > 0 || !hiding.known;
        used[SORTIE_SYMBOL_SAM_DESTROYED] = used[SORTIE_SYMBOL_WEASEL];
    }
    used[SORTIE_SYMBOL_LOST] = used[SORTIE_SYMBOL_ROUTE] = true;
}

static int32_t legend(const SortieModel *model, SortieLegendEntry *entries) {
    static const SortieLegendEntry all[] = {
        {SORTIE_SYMBOL_STRIKER, "striker"},
        {SORTIE_SYMBOL_WEASEL, "weasel"},
        {SORTIE_SYMBOL_LOST, "lost"},
        {SORTIE_SYMBOL_FUEL, "fuel"},
        {SORTIE_SYMBOL_SHOTS, "shots"},
        {SORTIE_SYMBOL_ROUTE, "planned route"},
        {SORTIE_SYMBOL_BASE, "base"},
        {SORTIE_SYMBOL_REFUEL, "refuelling base"},
        {SORTIE_SYMBOL_SAM, "SAM site"},
        {SORTIE_SYMBOL_SAM_HIDDEN, "hidden site"},
        {SORTIE_SYMBOL_SAM_DESTROYED, "destroyed"},
        {SORTIE_SYMBOL_OPEN, "open target"},
        {SORTIE_SYMBOL_EARLY, "not yet open"},
        {SORTIE_SYMBOL_HIDDEN, "hidden"},
        {SORTIE_SYMBOL_UNKNOWN, "unknown"},
        {SORTIE_SYMBOL_DONE, "done"},
        {SORTIE_SYMBOL_MISSED, "missed"},
        {SORTIE_SYMBOL_EXPIRED, "expired"},
        {SORTIE_SYMBOL_CAPTION, "reward · chance · window"},
    };
    bool used[SORTIE_SYMBOL_COUNT] = {0};
    find_symbols(sortie_mission_of(model), used);
    int32_t count = 0;
    for (int32_t i = 0; i < SORTIE_COUNT(all); i++) {
        if (used[all[i].symbol]) {
            entries[count++] = all[i];
        }
    }
    return count;
}

const SortieDrawer sortie_mission_drawer = {"mission", bounds, draw, pick, legend};
