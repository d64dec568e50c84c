/* A player, or a ball, that moves by Half-Life's rules, one frame at a time. There is no water and no ladder.
 */
#pragma once
#include "core/world/sweep.h"

typedef enum { KEY_FORWARD = 1, KEY_BACK = 2, KEY_LEFT = 4, KEY_RIGHT = 8, KEY_JUMP = 16, KEY_DUCK = 32 } Key;
enum { HULL_STANDING = 1, HULL_DUCKED = 3 };

typedef struct {
    double gravity, max_speed, accelerate, air_accelerate, friction, edge_friction, stop_speed, step_size;
    double frame_seconds;
    double bounce; /* the share of a ball's speed into a surface that comes back */
} Physics;

typedef struct {
    const Level *level;
    Physics physics;
    Vec3 origin, velocity;
    double yaw;
    int hull;
    unsigned keys, old_keys;
    bool is_ball, on_ground;
    bool is_ducking;   /* on the way down, and still in the standing hull */
    double ducked_for; /* seconds */
    int bounces;
} Body;

/* Standing, with the game's own constants, at 100 frames a second. */
Body body_create(const Level *level);
bool body_is_stuck(const Body *body);
void body_advance(Body *body);
