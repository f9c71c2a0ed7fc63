#include "render/view/playback.h"

#include <math.h>

static const double step_seconds = 0.3, speed_range = 64;

static int32_t whole(double tick) {
    return (int32_t)fmin(fmax(tick, 0), INT32_MAX);
}

double view_playback_pace(int32_t ticks) {
    return fmax(1, ticks / 40.0);
}

void view_playback_pause(ViewPlayback *playback) {
    if (playback->playing) {
        playback->playing = false;
        playback->jumps = false;
        playback->goal = whole(ceil(playback->time));
    }
}

void view_playback_play(ViewPlayback *playback) {
    playback->playing = true;
    playback->jumps = false;
}

void view_playback_step(ViewPlayback *playback, int32_t ticks) {
    double from = !playback->playing ? playback->goal
                  : ticks > 0        ? floor(playback->time)
                                     : ceil(playback->time);
    playback->playing = false;
    playback->jumps = false;
    playback->goal = whole(from + ticks);
}

void view_playback_seek(ViewPlayback *playback, int32_t tick) {
    playback->playing = false;
    playback->jumps = true;
    playback->goal = whole(tick);
}

void view_playback_scale_speed(ViewPlayback *playback, double factor) {
    playback->speed = fmin(fmax(playback->speed * factor, 1 / speed_range), speed_range);
}

void view_playback_advance(ViewPlayback *playback, double seconds, int32_t end, bool over) {
    if (playback->playing) {
        playback->time = fmin(playback->time + seconds * playback->pace * playback->speed, end);
        playback->goal = whole(playback->time);
        playback->playing = !over || playback->time < end;
        return;
    }
    playback->goal = over && playback->goal > end ? end : playback->goal;
    double goal = fmin(playback->goal, end), apart = fabs(goal - playback->time);
    double reach = seconds / step_seconds * fmax(apart, 1);
    playback->time = playback->jumps || reach >= apart
                         ? goal
                         : playback->time + copysign(reach, goal - playback->time);
}

int32_t view_playback_needs(const ViewPlayback *playback) {
    double ahead = playback->playing ? 2 * playback->pace * playback->speed : 0;
    return whole(fmax(playback->time, playback->goal) + ahead + 2);
}
