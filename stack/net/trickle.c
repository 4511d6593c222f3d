#include "trickle.h"

#include "link_services.h"

#define SHORTEST_MS 500U
#define LONGEST_MS 1024000UL
#define LONGEST_WITHOUT_ROUTE_MS 16000UL
#define SOLICITED_WITHIN_MS 1000U
#define ENOUGH_HEARD 4

static void schedule(hs_mesh *mesh, uint32_t delay_ms) {
    hs_trickle *trickle = &mesh->route.trickle;
    trickle->beacon_ms = hs_now_ms(&mesh->link) + delay_ms;
    trickle->beacon_pending = true;
    trickle->heard = 0;
}

static void begin_interval(hs_mesh *mesh, uint32_t interval_ms) {
    hs_trickle *trickle = &mesh->route.trickle;
    trickle->interval_ms = interval_ms;
    trickle->end_ms = hs_now_ms(&mesh->link) + interval_ms;
    schedule(mesh, interval_ms / 2 + hs_jitter(&mesh->link, interval_ms / 2));
}

void hs_trickle_start(hs_mesh *mesh) {
    begin_interval(mesh, SHORTEST_MS);
}

void hs_trickle_reset(hs_mesh *mesh) {
    const hs_trickle *trickle = &mesh->route.trickle;
    if (trickle->interval_ms != SHORTEST_MS || !trickle->beacon_pending) {
        hs_trickle_start(mesh);
    }
}

void hs_trickle_solicit(hs_mesh *mesh, uint8_t beacons) {
    hs_trickle *trickle = &mesh->route.trickle;
    if (beacons > trickle->repeats) {
        trickle->repeats = (uint8_t)(beacons - 1);
    }
    if (!trickle->beacon_pending ||
        !hs_reached(hs_now_ms(&mesh->link) + SOLICITED_WITHIN_MS, trickle->beacon_ms)) {
        schedule(mesh, hs_jitter(&mesh->link, SOLICITED_WITHIN_MS));
    }
}

void hs_trickle_heard(hs_mesh *mesh) {
    if (mesh->route.trickle.heard < ENOUGH_HEARD) {
        mesh->route.trickle.heard++;
    }
}

static void send_beacon(hs_mesh *mesh, uint32_t *wait_us) {
    hs_trickle *trickle = &mesh->route.trickle;
    // A node with a route may be able to hear only this one of the nodes that have none.
    const bool stranded =
        mesh->route.rank == HS_RANK_NONE && trickle->interval_ms >= LONGEST_WITHOUT_ROUTE_MS;
    trickle->beacon_pending = false;
    if (trickle->heard >= ENOUGH_HEARD && !stranded) {
        trickle->repeats = 0;
        return;
    }
    hs_link_send_beacon(&mesh->link);
    if (trickle->repeats > 0) {
        trickle->repeats--;
        schedule(mesh, 1 + hs_jitter(&mesh->link, SOLICITED_WITHIN_MS));
        (void)hs_due(&mesh->link, &trickle->beacon_ms, wait_us);
    }
}

void hs_trickle_poll(hs_mesh *mesh, uint32_t *wait_us) {
    hs_route *route = &mesh->route;
    hs_trickle *trickle = &route->trickle;
    if (trickle->beacon_pending && hs_due(&mesh->link, &trickle->beacon_ms, wait_us)) {
        send_beacon(mesh, wait_us);
    }
    if (!trickle->beacon_pending && hs_due(&mesh->link, &trickle->end_ms, wait_us)) {
        const uint32_t longest =
            route->rank == HS_RANK_NONE ? LONGEST_WITHOUT_ROUTE_MS : LONGEST_MS;
        begin_interval(mesh, trickle->interval_ms < longest ? trickle->interval_ms * 2 : longest);
        (void)hs_due(&mesh->link, &trickle->beacon_ms, wait_us);
    }
}
