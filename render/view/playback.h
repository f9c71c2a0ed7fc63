// Where in an episode the viewer is, and how that moves. At rest it is always on a whole tick.
#ifndef SORTIE_RENDER_VIEW_PLAYBACK_H
#define SORTIE_RENDER_VIEW_PLAYBACK_H

#include "engine/api.h"

typedef struct SortiePlayback {
    double time;  // in ticks
    int32_t goal; // where it comes to rest when it is not playing
    bool playing;
    bool jumps;   // it goes to the goal at once
    double pace;  // ticks a second at speed 1
    double speed; // a power of two
} SortiePlayback;

// A pace at which a whole episode makes a short film.
double sortie_playback_pace(int32_t ticks);

void sortie_playback_pause(SortiePlayback *playback);
void sortie_playback_play(SortiePlayback *playback);

// These two pause. A step glides, and a seek jumps.
void sortie_playback_step(SortiePlayback *playback, int32_t ticks);
void sortie_playback_seek(SortiePlayback *playback, int32_t tick);
void sortie_playback_scale_speed(SortiePlayback *playback, double factor);

// Lets time pass in a flight that has been flown up to `end`, and may be `over` there.
void sortie_playback_advance(SortiePlayback *playback, double seconds, int32_t end, bool over);

// The tick up to which the flight will soon be needed.
int32_t sortie_playback_needs(const SortiePlayback *playback);

static inline bool sortie_playback_rests(const SortiePlayback *playback) {
    return !playback->playing && playback->time == playback->goal;
}

#endif
