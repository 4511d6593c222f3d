/*
 * Calls show who has a route, and the best of those is probed as `wanted`. Only its STATUS makes it
 * the parent. From then on the parent's calls keep the rank up to date.
 *
 * `vouched_ms` is when a sink sent the newest call that a route derives from. A descendant's route
 * has passed through this node, and so is older than this node's. A neighbour with a newer route
 * therefore cannot cause a loop, whatever its rank.
 *
 * A node that has missed a revocation needs a parent that has not. An unverified call of a later
 * epoch (a "rumour") beats any rank, once the sender's STATUS confirms that epoch.
 */
#include "../net/timed_route.h"

#include "../net/link_services.h"
#include "../net/queue.h"
#include "backlog.h"
#include "downward.h"
#include "gateway.h"
#include "reports.h"
#include "services.h"

#define HIGHEST_RANK 4096U
#define WORTH_SWITCHING 12U
#define FULL_PENALTY 256U

#define BARRED_ROUNDS 12
#define REFUSED_ROUNDS 4

/* After this long, a node without a route turns to another caller if it has one. */
#define SLOW_ANSWER_MS (2 * HS_ROUND_MS)

/* A route that has not been refreshed for this long must run in a loop. */
#define STALE_MS (40 * HS_ROUND_MS)

/* Before a scan: time to hear the other candidates, or for the parent to find a route again. */
#define SPARES_MS (2 * HS_ROUND_MS)
#define PARENT_SEARCHES_MS (12 * HS_ROUND_MS)

/* An idle child sends a POLL this often, which keeps the parent's windows open. */
#define QUIET_MS 240000UL

/* The wait between probes of unverified callers, and the time that one gets to bring the key. */
#define RUMOUR_MS (8 * HS_ROUND_MS)
#define NEW_KEY_MS (64 * HS_ROUND_MS)

/* One frame may be on its way as the windows close, and the node has readings of its own. */
#define SPARE_PLACES (HS_QUEUE >= 4 ? 2 : 0)

static uint16_t rank_under(const hs_caller *caller, uint16_t its_rank) {
    return its_rank > HIGHEST_RANK ? HS_RANK_NONE : (uint16_t)(its_rank + hs_quality_cost(caller));
}

static void set_route(hs_mesh *mesh, uint16_t parent, uint16_t rank) {
    const bool changed = parent != mesh->route.parent;
    mesh->route.parent = parent;
    mesh->route.rank = rank;
    hs_link_set_route(&mesh->link, parent, rank);
    if (changed && mesh->config.handlers->parent_changed != NULL) {
        mesh->config.handlers->parent_changed(mesh->config.user, parent, rank);
    }
}

static void lose_parent(hs_mesh *mesh, uint32_t before_search_ms) {
    hs_queue_rewind(mesh);
    mesh->timed.choice_owed = true;
    hs_timed_search_at(&mesh->link, hs_now_ms(&mesh->link) + before_search_ms);
    hs_timed_set_parent_ahead(&mesh->link, false);
    set_route(mesh, HS_NOBODY, HS_RANK_NONE);
}

static bool has_newer_news(const hs_mesh *mesh, const hs_caller *caller) {
    return hs_since(caller->vouched_ms, hs_timed_vouched(&mesh->link)) > 0;
}

static void follow(hs_mesh *mesh, const hs_caller *parent, uint16_t its_rank) {
    const uint32_t now_ms = hs_now_ms(&mesh->link);
    if (has_newer_news(mesh, parent)) {
        hs_timed_set_vouched(&mesh->link, parent->vouched_ms);
        mesh->timed.news_ms = now_ms;
    }
    const uint16_t rank = rank_under(parent, its_rank);
    if (rank == HS_RANK_NONE || now_ms - mesh->timed.news_ms > STALE_MS) {
        lose_parent(mesh, PARENT_SEARCHES_MS);
    } else {
        hs_timed_follow_epoch(&mesh->link, parent);
        set_route(mesh, parent->timetable.address, rank);
    }
}

/* The lowest wins. */
static uint16_t score(const hs_mesh *mesh, const hs_caller *caller, uint16_t its_rank) {
    const bool current = caller->timetable.address == mesh->route.parent;
    const bool full = !current && caller->flags & HS_CALL_TABLE_FULL;
    const hs_parent_facts facts = {
        .address = caller->timetable.address,
        .rank = (uint16_t)(its_rank + (full || hs_reports_distrust(mesh, caller->timetable.address)
                                           ? FULL_PENALTY
                                           : 0U)),
        .cost = hs_quality_cost(caller),
        .rssi = caller->rssi,
        .current = current,
    };
    if (mesh->config.fixed_routes) {
        return facts.address == mesh->config.next_hop ? 0 : HS_PARENT_REFUSED;
    }
    if (mesh->config.parent_rule != NULL) {
        return mesh->config.parent_rule(mesh->config.user, &facts);
    }
    // A poor link's cost is known less well.
    return (uint16_t)(facts.rank + facts.cost + (current ? 0U : WORTH_SWITCHING + facts.cost / 4));
}

static bool is_eligible(const hs_mesh *mesh, const hs_caller *caller, uint16_t its_rank) {
    if (caller->timetable.address == HS_NOBODY || its_rank > HIGHEST_RANK ||
        hs_quality_is_gone(caller) || hs_caller_is_outdated(&mesh->link, caller)) {
        return false;
    }
    if (hs_caller_is_rumour(caller)) {
        return caller->timetable.address != mesh->route.parent;
    }
    return mesh->route.parent == HS_NOBODY
               ? has_newer_news(mesh, caller)
               : its_rank < mesh->route.rank && hs_quality_is_known(caller);
}

/* A parent that is ahead gets time to bring the key, in which only a better one can replace it. */
static bool awaits_key(const hs_mesh *mesh) {
    return hs_timed_parent_is_ahead(&mesh->link) &&
           !hs_reached(hs_now_ms(&mesh->link), mesh->timed.heed_ms);
}

static uint16_t score_to_beat(hs_mesh *mesh, bool rumour) {
    const hs_caller *parent = hs_caller_find(&mesh->link, mesh->route.parent);
    return parent != NULL && (!rumour || awaits_key(mesh)) ? score(mesh, parent, parent->rank)
                                                           : HS_PARENT_REFUSED;
}

/* The best of the unverified callers, or of the verified ones, except the one being probed. */
static uint16_t best_among(hs_mesh *mesh, bool rumours) {
    uint16_t best = HS_NOBODY;
    uint16_t lowest = score_to_beat(mesh, rumours);
    for (size_t place = 0; place < HS_CANDIDATES; place++) {
        const hs_caller *caller = hs_caller_at(&mesh->link, place);
        if (caller->barred == 0 && caller->timetable.address != mesh->route.wanted &&
            hs_caller_is_rumour(caller) == rumours && is_eligible(mesh, caller, caller->rank) &&
            score(mesh, caller, caller->rank) < lowest) {
            best = caller->timetable.address;
            lowest = score(mesh, caller, caller->rank);
        }
    }
    return best;
}

static bool choose_among(hs_mesh *mesh, bool rumours) {
    const uint16_t best = best_among(mesh, rumours);
    if (best != HS_NOBODY && hs_link_probe(&mesh->link, best)) {
        mesh->route.wanted = best;
        mesh->timed.wanted_ms = hs_now_ms(&mesh->link);
    }
    return mesh->route.wanted != HS_NOBODY;
}

static void choose(hs_mesh *mesh) {
    const uint32_t now_ms = hs_now_ms(&mesh->link);
    if (HS_COMMANDS && hs_reached(now_ms, mesh->timed.heed_ms)) {
        mesh->timed.heed_ms = now_ms;
        if (choose_among(mesh, true)) {
            mesh->timed.heed_ms = now_ms + (uint32_t)RUMOUR_MS;
            return;
        }
    }
    const bool any_rumour =
        hs_timed_parent_is_ahead(&mesh->link)
            ? now_ms - mesh->timed.wanted_ms >= RUMOUR_MS
            : !choose_among(mesh, false) && HS_COMMANDS && mesh->route.parent == HS_NOBODY;
    if (any_rumour) {
        (void)choose_among(mesh, true);
    }
}

void hs_timed_route_start(hs_mesh *mesh) {
    if (HS_LOG) {
        hs_backlog_start(mesh);
    }
    set_route(mesh, HS_NOBODY, mesh->config.sink ? 0 : HS_RANK_NONE);
}

void hs_timed_route_poll(hs_mesh *mesh) {
    hs_link *link = &mesh->link;
    hs_timed_route *timed = &mesh->timed;
    const uint32_t now_ms = hs_now_ms(link);
    if (mesh->route.parent != HS_NOBODY) {
        const hs_caller *parent = hs_caller_find(link, mesh->route.parent);
        if (parent == NULL || hs_quality_is_gone(parent)) {
            lose_parent(mesh, SPARES_MS);
        } else if (now_ms - timed->contact_ms > QUIET_MS) {
            (void)hs_link_probe(link, mesh->route.parent);
        }
    } else if (now_ms - hs_timed_vouched(link) > UINT16_MAX * 1000UL) {
        // A call cannot express a greater route age, and an older time would wrap round.
        hs_timed_set_vouched(link, now_ms - (uint32_t)(UINT16_MAX * 1000UL));
    }
    if (timed->choice_owed && mesh->route.parent == HS_NOBODY && mesh->route.wanted != HS_NOBODY &&
        now_ms - timed->wanted_ms > SLOW_ANSWER_MS && best_among(mesh, false) != HS_NOBODY) {
        hs_timed_abandon_probe(link);
    }
    if (timed->choice_owed && mesh->route.wanted == HS_NOBODY) {
        timed->choice_owed = false;
        choose(mesh);
    }
    const bool gateway_away = hs_gateway_is_away(mesh);
    if (HS_REPORTS) {
        hs_reports_poll(mesh);
    }
    if (HS_KEEPS_LOG(mesh)) {
        hs_backlog_poll(mesh);
    }
    hs_downward_poll(mesh);
    const size_t waiting = mesh->queue.waiting;
    hs_timed_set_more(link, waiting > 1);
    hs_timed_set_room(link, waiting + SPARE_PLACES < HS_QUEUE && !gateway_away);
}

void hs_timed_route_sent(hs_mesh *mesh, bool delivered) {
    if (delivered && mesh->queue.sending) {
        mesh->timed.contact_ms = hs_now_ms(&mesh->link);
    }
    hs_downward_sent(mesh, delivered);
}

void hs_timed_route_call(void *user, uint16_t peer, uint16_t rank, bool full, int8_t rssi) {
    (void)rank;
    (void)full;
    (void)rssi;
    hs_mesh *mesh = user;
    mesh->timed.choice_owed = !mesh->config.sink;
    const hs_caller *caller = hs_caller_find(&mesh->link, peer);
    if (caller != NULL && peer == mesh->route.parent) {
        mesh->timed.down.fetch_owed = true;
        if (!hs_caller_is_rumour(caller)) {
            hs_timed_set_parent_ahead(&mesh->link, false);
        } else if (!hs_timed_parent_is_ahead(&mesh->link)) {
            (void)hs_link_probe(&mesh->link, peer);
        }
        follow(mesh, caller, caller->rank);
    }
}

static void take_parent(hs_mesh *mesh, const hs_caller *caller, uint16_t its_rank) {
    // The scan at boot runs to its end, to learn of other parents.
    if (mesh->timed.ever_routed && mesh->route.parent == HS_NOBODY) {
        hs_timed_end_search(&mesh->link);
    }
    mesh->timed.ever_routed = true;
    mesh->timed.news_ms = hs_now_ms(&mesh->link);
    follow(mesh, caller, its_rank);
}

void hs_timed_route_answered(void *user, uint16_t peer, uint16_t rank) {
    hs_mesh *mesh = user;
    const hs_caller *caller = hs_caller_find(&mesh->link, peer);
    const bool wanted = peer == mesh->route.wanted;
    if (wanted) {
        mesh->route.wanted = HS_NOBODY;
    }
    if (caller == NULL || (!wanted && peer != mesh->route.parent)) {
        return;
    }
    const bool rumour = hs_caller_is_rumour(caller);
    const bool ahead = rumour && hs_timed_answer_is_ahead(&mesh->link);
    if (wanted && !(rumour == ahead && is_eligible(mesh, caller, rank) &&
                    score(mesh, caller, rank) < score_to_beat(mesh, ahead))) {
        hs_caller_bar(&mesh->link, peer, REFUSED_ROUNDS);
        mesh->timed.choice_owed = true;
        return;
    }
    if (ahead && (wanted || !hs_timed_parent_is_ahead(&mesh->link))) {
        mesh->timed.heed_ms = hs_now_ms(&mesh->link) + (uint32_t)NEW_KEY_MS;
    }
    hs_timed_set_parent_ahead(&mesh->link, ahead);
    hs_queue_confirm(&mesh->queue);
    mesh->timed.contact_ms = hs_now_ms(&mesh->link);
    if (wanted) {
        take_parent(mesh, caller, rank);
    } else {
        follow(mesh, caller, rank);
    }
}

void hs_timed_route_peer_changed(void *user, uint16_t peer, hs_peer_event event) {
    hs_mesh *mesh = user;
    if (event == HS_PEER_RESTARTED) {
        if (peer == mesh->route.parent) {
            hs_queue_rewind(mesh);
        }
        return;
    }
    hs_downward_forget(mesh, peer);
    if (peer == mesh->route.wanted) {
        mesh->route.wanted = HS_NOBODY;
    }
    if (peer == mesh->route.parent) {
        lose_parent(mesh, SPARES_MS);
    }
    // A caller that has fallen silent is tried again as soon as it is heard.
    const hs_caller *caller = hs_caller_find(&mesh->link, peer);
    if (caller != NULL && !hs_quality_is_gone(caller)) {
        hs_caller_bar(&mesh->link, peer, BARRED_ROUNDS);
    }
    mesh->timed.choice_owed = true;
}
