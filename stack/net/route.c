/*
 * Beacons fill the table of candidates, and the best is probed as `wanted`. Only its answer makes
 * it the parent, and only the parent's answers change the rank that it is known by. With fixed
 * routes there is one candidate for good, and `parent` says whether it has answered.
 */
#include "route.h"

#include "candidates.h"
#include "link_services.h"
#include "pace.h"
#include "queue.h"
#include "trickle.h"

#define WORTH_ADVERTISING 32U
#define GATHER_MS 500U /* for more beacons, before choosing */
#define FULL_PENALTY 256U
#define MOST_REFUSALS 3
#define RECHECK_SPACING_MS 1000U
#define HOLD_DOWN_MS 3000U

/* On a weak link the MAC often gives up, and a POLL costs as many transmissions as a packet. */
#define WEAK_COST (10 * HS_ONE_TRANSMISSION)
#define WEAK_DBM (-85)
#define ROUNDS_BEFORE_DOUBT 2
#define WEAK_ROUNDS_BEFORE_DOUBT 5
#define WEAK_BEACONS 4

static unsigned distance(uint16_t a, uint16_t b) {
    return a > b ? (unsigned)(a - b) : (unsigned)(b - a);
}

static void owe_choice(hs_mesh *mesh) {
    if (!mesh->route.choice_owed) {
        mesh->route.choice_owed = true;
        // A crowd that all want the same parent spreads out further with each failure.
        const uint32_t spread_ms = (uint32_t)GATHER_MS << 2 * mesh->route.refusals;
        mesh->route.choose_ms =
            hs_now_ms(&mesh->link) + GATHER_MS + hs_jitter(&mesh->link, spread_ms);
    }
}

static void set_route(hs_mesh *mesh, uint16_t parent, uint16_t rank) {
    hs_route *route = &mesh->route;
    const bool changed = parent != route->parent;
    route->parent = parent;
    route->rank = rank;
    if (!mesh->config.fixed_routes) {
        hs_link_set_route(&mesh->link, parent, rank);
        if (distance(rank, route->advertised_rank) >= WORTH_ADVERTISING) {
            route->advertised_rank = rank;
            hs_trickle_reset(mesh);
        }
    }
    if (changed) {
        mesh->queue.rounds = 0;
        if (mesh->config.handlers->parent_changed != NULL) {
            mesh->config.handlers->parent_changed(mesh->config.user, parent, rank);
        }
    }
}

static void lose_parent(hs_mesh *mesh) {
    mesh->route.lost_rank = mesh->route.rank;
    mesh->route.hold_down_ms = hs_now_ms(&mesh->link) + HOLD_DOWN_MS;
    set_route(mesh, HS_NOBODY, HS_RANK_NONE);
}

static void follow_parent(hs_mesh *mesh, const hs_candidate *parent) {
    const hs_route *route = &mesh->route;
    const uint16_t rank = hs_candidate_rank_under(parent);
    // A link's cost wavers in proportion to its size, and every descendant would follow it.
    const bool steady = parent->address == route->parent && route->rank > parent->rank &&
                        distance(rank, route->rank) < parent->cost / 2U;
    if (rank == HS_RANK_NONE) {
        lose_parent(mesh);
    } else if (!steady) {
        set_route(mesh, parent->address, rank);
    }
}

/* A parent must rank below this. Anything higher may be a descendant that has not yet heard. */
static uint16_t rank_limit(const hs_route *route) {
    return route->parent != HS_NOBODY ? route->rank : route->lost_rank;
}

static bool is_worth_taking(hs_mesh *mesh, const hs_candidate *candidate) {
    hs_route *route = &mesh->route;
    const uint16_t to_beat =
        route->parent == HS_NOBODY
            ? HS_PARENT_REFUSED
            : hs_candidate_score(mesh, hs_candidate_find(route, route->parent));
    return candidate->rank < rank_limit(route) && hs_candidate_score(mesh, candidate) < to_beat;
}

static void choose(hs_mesh *mesh) {
    hs_route *route = &mesh->route;
    const hs_candidate *best = hs_candidate_best(mesh, rank_limit(route));
    const bool worthwhile = best != NULL && is_worth_taking(mesh, best);
    route->choice_owed = false;
    if (worthwhile && route->wanted == HS_NOBODY && hs_link_probe(&mesh->link, best->address)) {
        route->wanted = best->address;
        route->wanted_is_deaf = false;
    }
    if (worthwhile || route->parent == HS_NOBODY) {
        owe_choice(mesh);
    }
}

void hs_route_start(hs_mesh *mesh) {
    hs_route *route = &mesh->route;
    route->rank = mesh->config.sink ? 0 : HS_RANK_NONE;
    route->advertised_rank = route->rank;
    route->lost_rank = HS_RANK_NONE;
    if (mesh->config.fixed_routes) {
        hs_link_set_route(&mesh->link, mesh->config.next_hop, route->rank);
        route->recheck_owed = !mesh->config.sink;
    } else {
        hs_link_set_route(&mesh->link, HS_NOBODY, route->rank);
        hs_link_take_turns(&mesh->link);
        hs_trickle_start(mesh);
    }
}

static void recheck(hs_mesh *mesh) {
    hs_route *route = &mesh->route;
    const bool fixed = mesh->config.fixed_routes;
    const uint16_t peer = fixed ? mesh->config.next_hop : route->parent;
    if (fixed && !hs_has_sessions(&mesh->link)) {
        route->recheck_owed = false;
        set_route(mesh, peer, 0);
    } else if (peer == HS_NOBODY || hs_link_probe(&mesh->link, peer)) {
        route->recheck_owed = false;
    }
    route->recheck_ms =
        hs_now_ms(&mesh->link) + RECHECK_SPACING_MS + hs_jitter(&mesh->link, RECHECK_SPACING_MS);
}

void hs_route_poll(hs_mesh *mesh, uint32_t *wait_us) {
    hs_route *route = &mesh->route;
    const hs_link *link = &mesh->link;
    uint32_t no_wake = 0;
    if (hs_due(link, &route->hold_down_ms, &no_wake)) {
        route->lost_rank = HS_RANK_NONE;
    }
    if (hs_due(link, &route->recheck_ms, &no_wake) && route->recheck_owed) {
        recheck(mesh);
    }
    if (route->choice_owed && hs_due(link, &route->choose_ms, &no_wake)) {
        choose(mesh);
    }
    if (route->recheck_owed) {
        (void)hs_due(link, &route->recheck_ms, wait_us);
    }
    if (route->choice_owed) {
        (void)hs_due(link, &route->choose_ms, wait_us);
    }
    if (!mesh->config.fixed_routes) {
        hs_trickle_poll(mesh, wait_us);
    }
}

void hs_route_round_failed(hs_mesh *mesh, uint8_t rounds) {
    const hs_candidate *parent = hs_candidate_find(&mesh->route, mesh->route.parent);
    const bool weak = parent != NULL && parent->cost > WEAK_COST;
    if (rounds == (weak ? WEAK_ROUNDS_BEFORE_DOUBT : ROUNDS_BEFORE_DOUBT)) {
        mesh->route.recheck_owed = true;
    }
}

void hs_route_beacon(void *user, uint16_t peer, uint16_t rank, bool full, int8_t rssi) {
    hs_mesh *mesh = user;
    hs_route *route = &mesh->route;
    if (mesh->config.fixed_routes) {
        return;
    }
    if (route->rank != HS_RANK_NONE && rank == HS_RANK_NONE) {
        hs_trickle_solicit(mesh, rssi <= WEAK_DBM ? WEAK_BEACONS : 1);
    }
    if (mesh->config.sink) {
        return;
    }
    // Among nodes without a route, one beacon solicits answers for those around it too.
    if (!full && rank <= route->rank && (rank == HS_RANK_NONE) == (route->rank == HS_RANK_NONE)) {
        hs_trickle_heard(mesh);
    }
    if (peer != route->parent) {
        // A full node is a last resort: it still takes back the children that it knows.
        const bool penalised = full && rank < HS_RANK_NONE - FULL_PENALTY;
        hs_candidate_heard(mesh, peer, penalised ? (uint16_t)(rank + FULL_PENALTY) : rank, rssi);
        owe_choice(mesh);
        return;
    }
    hs_candidate *parent = hs_candidate_find(route, peer);
    parent->rssi = rssi;
    if (distance(rank, parent->rank) >= HS_WORTH_SWITCHING) {
        route->recheck_owed = true;
    }
}

/* A congestion notice is an unrequested STATUS. If the parent ranks too high, it signals a loop. */
static bool is_notice(const hs_mesh *mesh, uint16_t peer, uint16_t rank) {
    const hs_route *route = &mesh->route;
    return !mesh->config.fixed_routes && !hs_link_answer_was_asked(&mesh->link) &&
           (mesh->config.sink || (peer == route->parent && rank < route->rank));
}

void hs_route_answered(void *user, uint16_t peer, uint16_t rank) {
    hs_mesh *mesh = user;
    hs_route *route = &mesh->route;
    if (is_notice(mesh, peer, rank)) {
        hs_pace_notice(mesh);
    }
    if (peer == route->parent) {
        hs_queue_confirm(&mesh->queue);
    }
    if (mesh->config.fixed_routes && peer == mesh->config.next_hop) {
        set_route(mesh, peer, 0);
    }
    hs_candidate *candidate = hs_candidate_find(route, peer);
    if (candidate == NULL) {
        return;
    }
    candidate->rank = rank;
    if (peer == route->parent || (peer == route->wanted && is_worth_taking(mesh, candidate))) {
        hs_queue_confirm(&mesh->queue);
        route->refusals = 0;
        follow_parent(mesh, candidate);
    }
    if (peer == route->wanted) {
        route->wanted = HS_NOBODY;
    }
    owe_choice(mesh);
}

static void give_up_wanted(hs_mesh *mesh, hs_peer_event event) {
    hs_route *route = &mesh->route;
    route->wanted = HS_NOBODY;
    // No acknowledgement on a clear channel is no sign of a crowd, so the next is tried at once.
    route->choice_owed = route->wanted_is_deaf && event == HS_PEER_SILENT;
    if (route->choice_owed) {
        route->choose_ms = hs_now_ms(&mesh->link);
        route->refusals = 0;
    } else if (route->refusals < MOST_REFUSALS) {
        route->refusals++;
    }
}

void hs_route_peer_changed(void *user, uint16_t peer, hs_peer_event event) {
    hs_mesh *mesh = user;
    hs_route *route = &mesh->route;
    if (peer == route->parent) {
        hs_queue_rewind(mesh);
    }
    if (event == HS_PEER_RESTARTED) {
        return;
    }
    if (peer == route->parent) {
        lose_parent(mesh);
    }
    if (peer == route->wanted) {
        give_up_wanted(mesh, event);
    }
    if (mesh->config.fixed_routes && peer == mesh->config.next_hop) {
        route->recheck_owed = true;
    }
    hs_candidate *candidate = hs_candidate_find(route, peer);
    if (candidate != NULL) {
        hs_candidate_failed(mesh, candidate);
        if (event == HS_PEER_FULL) {
            candidate->rank = HS_RANK_NONE;
        }
        owe_choice(mesh);
    }
}

void hs_route_measured(void *user, uint16_t peer, uint8_t transmissions, bool delivered) {
    hs_mesh *mesh = user;
    hs_candidate *candidate = hs_candidate_find(&mesh->route, peer);
    if (candidate == NULL) {
        return;
    }
    if (hs_pace_is_congested(mesh)) {
        hs_candidate_nudge(candidate, transmissions);
    } else {
        hs_candidate_measured(candidate, transmissions, delivered);
    }
    if (peer == mesh->route.wanted) {
        mesh->route.wanted_is_deaf = !delivered && transmissions == mesh->config.mac.tries;
    }
    if (peer == mesh->route.parent) {
        follow_parent(mesh, candidate);
        if (transmissions > 1) {
            owe_choice(mesh);
        }
    }
}
