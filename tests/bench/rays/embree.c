/* Embree 4 at its best: a tree of the highest quality, and the widest instructions that it has. */
#include "tracer.h"

#ifdef WITH_EMBREE
#include <embree4/rtcore.h>
#include <string.h>

static struct RTCRay ray_of(const Bundle *rays, int i) {
    return (struct RTCRay){.org_x = rays->origin[0][i],
                           .org_y = rays->origin[1][i],
                           .org_z = rays->origin[2][i],
                           .dir_x = rays->direction[0][i],
                           .dir_y = rays->direction[1][i],
                           .dir_z = rays->direction[2][i],
                           .tfar = rays->limit[i],
                           .mask = ~0u};
}

static void single_shadows(const Tracer *tracer, Bundle *rays) {
    for (int i = 0; i < rays->packet_count * TRACE_WIDTH; i++) {
        uint8_t *live = &rays->live[i / TRACE_WIDTH], bit = (uint8_t)(1u << i % TRACE_WIDTH);
        if (!(*live & bit)) continue;
        struct RTCRay ray = ray_of(rays, i);
        rtcOccluded1((RTCScene)tracer->scene, &ray, NULL);
        if (ray.tfar < 0) *live ^= bit;
    }
}

static void single_scattered(const Tracer *tracer, Bundle *rays, int count) {
    for (int i = 0; i < count; i++) {
        struct RTCRayHit found = {ray_of(rays, i), {.geomID = RTC_INVALID_GEOMETRY_ID}};
        rtcIntersect1((RTCScene)tracer->scene, &found, NULL);
        rays->limit[i] = found.ray.tfar;
    }
}

static void load_packet(struct RTCRay8 *packet, const Bundle *rays, int first) {
    float *const to[] = {packet->org_x, packet->org_y, packet->org_z,
                         packet->dir_x, packet->dir_y, packet->dir_z};
    *packet = (struct RTCRay8){0};
    for (int axis = 0; axis < 3; axis++) {
        memcpy(to[axis], &rays->origin[axis][first], sizeof packet->org_x);
        memcpy(to[3 + axis], &rays->direction[axis][first], sizeof packet->org_x);
    }
    memcpy(packet->tfar, &rays->limit[first], sizeof packet->tfar);
    memset(packet->mask, 0xff, sizeof packet->mask);
}

static void packet_shadows(const Tracer *tracer, Bundle *rays) {
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    for (int i = 0; i < rays->packet_count; i++) {
        _Alignas(32) int valid[TRACE_WIDTH];
        for (int lane = 0; lane < TRACE_WIDTH; lane++) valid[lane] = -(rays->live[i] >> lane & 1);
        struct RTCRay8 packet;
        load_packet(&packet, rays, i * TRACE_WIDTH);
        rtcOccluded8(valid, (RTCScene)tracer->scene, &packet, &arguments);
        for (int lane = 0; lane < TRACE_WIDTH; lane++)
            rays->live[i] &= (uint8_t) ~((packet.tfar[lane] < 0) << lane);
    }
}

static void packet_scattered(const Tracer *tracer, Bundle *rays, int count) {
    _Alignas(32) static const int valid[TRACE_WIDTH] = {-1, -1, -1, -1, -1, -1, -1, -1};
    for (int first = 0; first < count; first += TRACE_WIDTH) {
        struct RTCRayHit8 found;
        load_packet(&found.ray, rays, first);
        memset(found.hit.geomID, 0xff, sizeof found.hit.geomID);
        rtcIntersect8(valid, (RTCScene)tracer->scene, &found, NULL);
        memcpy(&rays->limit[first], found.ray.tfar, sizeof found.ray.tfar);
    }
}

bool add_embree_tracers(Arena *arena, Tracers *tracers, const TraceQuads *quads) {
    RTCDevice device = rtcNewDevice("threads=1");
    if (!device) return false;
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD);
    size_t count = (size_t)quads->count;
    float(*corners)[4][3] = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                    sizeof **corners, 4 * count);
    uint32_t *indices =
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, 4 * sizeof *indices, count);
    for (size_t i = 0; i < count; i++) memcpy(corners[i], quads->items[i].corner, sizeof *corners);
    for (uint32_t i = 0; i < 4 * count; i++) indices[i] = i;
    rtcCommitGeometry(mesh);
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcAttachGeometry(scene, mesh);
    rtcCommitScene(scene);
    ARRAY_PUSH(arena, tracers,
               (Tracer){"Embree, single rays", NULL, scene, single_shadows, single_scattered});
    ARRAY_PUSH(arena, tracers,
               (Tracer){"Embree, packets of 8", NULL, scene, packet_shadows, packet_scattered});
    return true;
}
#else
bool add_embree_tracers(Arena *arena, Tracers *tracers, const TraceQuads *quads) {
    (void)arena, (void)tracers, (void)quads;
    return false;
}
#endif
