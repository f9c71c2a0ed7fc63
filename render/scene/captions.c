// The text on a mission's map.
#include "render/label.h"
#include "render/scene/layers.h"
#include "render/scene/words.h"

enum { MAX_FLASHES = 12, MAX_NAMED_UAVS = 24, MAX_NAMED_AT_BASE = 4 };

typedef struct Captions {
    const SortiePlacement *placement;
    SortieTags *tags;
    SortieText detail;
} Captions;

static int32_t landed_at(const SortiePlacement *placement, int32_t node) {
    int32_t landed = 0;
    for (int32_t i = 0; i < placement->mission->uav_count; i++) {
        const SortieUavState *uav = &sortie_state_uavs(placement->state)[i];
        landed += uav->phase == SORTIE_UAV_BASE && uav->node == node;
    }
    return landed;
}

static void describe(const SortiePlacement *placement, SortieThing thing, SortieTag *tag,
                     SortieText *detail) {
    const SortieMission *mission = placement->mission;
    SortieSymbol symbol = sortie_placement_mark(placement, thing)->symbol;
    bool gone = symbol == SORTIE_SYMBOL_LOST || symbol == SORTIE_SYMBOL_SAM_DESTROYED ||
                (symbol >= SORTIE_SYMBOL_DONE && symbol <= SORTIE_SYMBOL_EXPIRED);
    if (thing.type == SORTIE_THING_NODE) {
        tag->title = mission->nodes[thing.index].id;
        gone = symbol == SORTIE_SYMBOL_NODE;
        int32_t landed = gone ? 0 : landed_at(placement, thing.index);
        if (landed > MAX_NAMED_AT_BASE) {
            sortie_text_printf(detail, "%d landed", landed);
        }
    } else {
        tag->title = mission->model.kind->entity_name(&mission->model, sortie_entity_of(thing));
    }
    if (gone) {
        tag->plain = !tag->urgent;
        tag->colour = SORTIE_MUTED;
    } else if (thing.type == SORTIE_THING_TARGET) {
        sortie_words_target(detail, mission, thing.index);
    } else if (thing.type == SORTIE_THING_SAM) {
        sortie_text_printf(detail, "kill ");
        sortie_words_odds(detail, mission, &mission->sams[thing.index].kill);
        tag->colour = SORTIE_RED;
    } else if (thing.type == SORTIE_THING_UAV) {
        tag->colour = sortie_uav_colour(thing.index);
        tag->above = true;
        if (tag->urgent || mission->uav_count <= MAX_NAMED_AT_BASE) {
            sortie_words_uav(detail, &sortie_state_uavs(placement->state)[thing.index]);
        }
    }
}

static void caption(Captions *captions, SortieThing thing, bool urgent) {
    const SortiePlacement *placement = captions->placement;
    const SortieMark *mark = sortie_placement_mark(placement, thing);
    if (!mark || !sortie_placement_shows(placement, mark->at) ||
        (!urgent && sortie_thing_is(placement->scene->selected, thing.type, thing.index))) {
        return;
    }
    SortieTag tag = {.at = mark->at, .radius = mark->radius + 4 * urgent, .urgent = urgent};
    if (mark->symbol == SORTIE_SYMBOL_NODE &&
        placement->mission->nodes[thing.index].target_count == 0) {
        tag.radius *= 0.5;
    }
    sortie_text_clear(&captions->detail);
    describe(placement, thing, &tag, &captions->detail);
    tag.detail = captions->detail.length > 0 ? captions->detail.data : NULL;
    sortie_tags_add(captions->tags, &tag);
}

static void flash_events(Captions *captions) {
    const SortieScene *scene = captions->placement->scene;
    int32_t left = MAX_FLASHES;
    for (int32_t i = scene->event_count - 1; i >= 0 && left > 0; i--) {
        const SortieEvent *event = &scene->events[i];
        SortieNews news;
        if (!sortie_words_event(scene->model, event, &news) || !news.flash) {
            continue;
        }
        const SortieMark *mark =
            sortie_placement_mark(captions->placement, sortie_thing_of(event->entity));
        sortie_text_clear(&captions->detail);
        sortie_text_printf(&captions->detail, "%s", news.flash);
        if (event->reward != 0) {
            sortie_text_printf(&captions->detail, " %s%s", event->reward > 0 ? "+" : "−",
                               sortie_figure(fabs(event->reward)).text);
        }
        SortieTag tag = {.at = mark->at,
                         .radius = mark->radius + 5,
                         .title = sortie_text_string(&captions->detail),
                         .colour = news.colour,
                         .above = true};
        sortie_tags_add(captions->tags, &tag);
        left--;
    }
}

static void caption_all(Captions *captions, SortieThingType type, int32_t count) {
    for (int32_t index = 0; index < count; index++) {
        caption(captions, (SortieThing){type, index}, false);
    }
}

static void caption_nodes(Captions *captions, bool bases) {
    const SortieMission *mission = captions->placement->mission;
    for (int32_t i = 0; i < mission->node_count; i++) {
        const SortieNode *node = &mission->nodes[i];
        if (node->base == bases && node->target_count == 0) {
            caption(captions, (SortieThing){SORTIE_THING_NODE, i}, false);
        }
    }
}

static void caption_uavs(Captions *captions) {
    const SortiePlacement *placement = captions->placement;
    int32_t named = 0;
    for (int32_t i = 0; i < placement->mission->uav_count && named < MAX_NAMED_UAVS; i++) {
        const SortieUavState *uav = &sortie_state_uavs(placement->state)[i];
        if (sortie_placement_shows(placement, placement->uavs[i].at) &&
            (uav->phase != SORTIE_UAV_BASE ||
             landed_at(placement, uav->node) <= MAX_NAMED_AT_BASE)) {
            caption(captions, (SortieThing){SORTIE_THING_UAV, i}, false);
            named++;
        }
    }
}

static void avoid(const SortiePlacement *placement, SortieTags *tags, const SortieMark *marks,
                  int32_t count) {
    for (const SortieMark *mark = marks; !placement->crowded && mark < marks + count; mark++) {
        double share = mark->symbol == SORTIE_SYMBOL_NODE ? 0.4 : 1;
        sortie_tags_avoid_symbol(tags, mark->at, mark->radius * share);
    }
}

// What stands still is captioned without regard to what moves, so that its text does not jump.
bool sortie_layer_captions(const SortiePlacement *placement, SortieTags *tags) {
    const SortieMission *mission = placement->mission;
    Captions captions = {placement, tags, {0}};
    SortieThing selected = placement->scene->selected;
    avoid(placement, tags, placement->nodes, mission->node_count);
    avoid(placement, tags, placement->targets, mission->target_count);
    avoid(placement, tags, placement->sams, mission->sam_count);
    if (selected.type != SORTIE_THING_UAV) {
        caption(&captions, selected, true);
    }
    caption_nodes(&captions, true);
    if (!placement->crowded) {
        caption_all(&captions, SORTIE_THING_TARGET, mission->target_count);
        caption_all(&captions, SORTIE_THING_SAM, mission->sam_count);
        caption_nodes(&captions, false);
    }
    for (int32_t i = 0; i < mission->uav_count; i++) {
        SortieMark uav = placement->uavs[i];
        avoid(placement, tags, &uav, 1);
        sortie_tags_avoid_symbol(tags, (SortiePixel){uav.at.x, uav.at.y + 10}, uav.radius * 0.8);
    }
    flash_events(&captions);
    if (selected.type == SORTIE_THING_UAV) {
        caption(&captions, selected, true);
    }
    if (!placement->crowded) {
        caption_uavs(&captions);
    }
    bool whole = !captions.detail.failed;
    sortie_text_free(&captions.detail);
    return whole;
}
