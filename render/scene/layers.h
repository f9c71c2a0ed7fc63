// The layers of a mission's map, from the bottom up. mission.c puts them together.
#ifndef SORTIE_RENDER_SCENE_LAYERS_H
#define SORTIE_RENDER_SCENE_LAYERS_H

#include "render/scene/placement.h"
#include "render/scene/tags.h"

// ground.c
void sortie_layer_ranges(cairo_t *cr, const SortiePlacement *placement);
void sortie_layer_edges(cairo_t *cr, const SortiePlacement *placement);
void sortie_layer_routes(cairo_t *cr, const SortiePlacement *placement);
void sortie_layer_edge_notes(cairo_t *cr, const SortiePlacement *placement, SortieTags *tags);

// captions.c. False if out of memory.
bool sortie_layer_captions(const SortiePlacement *placement, SortieTags *tags);

#endif
