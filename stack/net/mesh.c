/* Forwarding: what comes in is checked, told from duplicates and queued for the parent. */
#include "hopseal/mesh.h"

#include <string.h>

#include "forwarding.h"
#include "hopseal/bytes.h"
#include "link_services.h"
#include "pace.h"
#include "packet.h"
#include "queue.h"
#include "route.h"
#include "timed_route.h"
#include "trickle.h"

#define DISPATCH 0x10U
#define DISPATCH_TREE 0x04U
#define DISPATCH_FIELD 0x1EU
#define FIXED_HEADER_SIZE 1U
#define TREE_HEADER_SIZE 4U
#define FIELD_HEADER_SIZE 9U
#define HEADER_ROOM 12U
#define HOPS_AT 1
#define RANK_AT 2
#define ATTEMPT_AT 4
#define AGE_AT 5
#define MOST_HOPS 64

_Static_assert(FIELD_HEADER_SIZE <= HEADER_ROOM, "every header fits before the packet");

#define ROUNDS 6
#define FIRST_PAUSE_MS 32U

/* A child in a tree has other parents to go to; on fixed routes, senders must take turns. */
#define TREE_IDLE_MS 300000UL
#define FIXED_IDLE_MS 2000U

/* Fixed routes stay as the user laid them out, and `field` has back-pressure of its own. */
static bool is_paced(const hs_mesh *mesh) {
    return !HS_IS_FIELD(&mesh->link) && !mesh->config.fixed_routes;
}

static uint8_t dispatch(const hs_mesh *mesh) {
    if (HS_IS_FIELD(&mesh->link)) {
        return DISPATCH_FIELD;
    }
    return (uint8_t)(DISPATCH | (mesh->config.fixed_routes ? 0U : DISPATCH_TREE) |
                     hs_path_tag_size(&mesh->link) / 4);
}

static size_t header_size(const hs_mesh *mesh) {
    if (HS_IS_FIELD(&mesh->link)) {
        return FIELD_HEADER_SIZE;
    }
    return mesh->config.fixed_routes ? FIXED_HEADER_SIZE : TREE_HEADER_SIZE;
}

static void on_dropped(void *user, hs_drop reason) {
    hs_mesh *mesh = user;
    if (reason == HS_DROP_TABLE_FULL && !HS_IS_FIELD(&mesh->link)) {
        // One beacon tells everyone else who is about to ask.
        hs_trickle_solicit(mesh, 1);
    }
    if (mesh->config.handlers->dropped != NULL) {
        mesh->config.handlers->dropped(mesh->config.user, reason);
    }
}

hs_drop hs_mesh_take(hs_mesh *mesh, const uint8_t *packet, size_t size, const hs_passage *passage) {
    if (!mesh->config.sink) {
        return hs_queue_add(&mesh->queue, packet, size, passage) ? HS_ACCEPTED : HS_DROP_QUEUE_FULL;
    }
#if HS_HAS_FIELD
    mesh->timed.delivering = *passage;
#endif
    if (mesh->config.handlers->delivered != NULL) {
        mesh->config.handlers->delivered(mesh->config.user, packet, size, passage->hops);
    }
    return HS_ACCEPTED;
}

static hs_drop take_once(hs_mesh *mesh, const uint8_t *packet, size_t size,
                         const hs_passage *passage) {
    const uint32_t digest = hs_digest(mesh->digest_key, packet, size) +
                            (mesh->config.sink ? 0U : passage->hops) +
                            ((uint32_t)passage->attempt << 8);
    for (size_t i = 0; i < HS_DIGESTS; i++) {
        if (mesh->digests[i] == digest) {
            return HS_DROP_DUPLICATE;
        }
    }
    if (is_paced(mesh) && mesh->route.parent != HS_NOBODY && hs_queue_displace_own(mesh)) {
        // The network has spent airtime on the newcomer already, and none on the node's own.
        on_dropped(mesh, HS_DROP_QUEUE_FULL);
    }
    const hs_drop verdict = hs_mesh_take(mesh, packet, size, passage);
    if (verdict == HS_ACCEPTED) {
        mesh->digests[mesh->next_digest] = digest;
        mesh->next_digest = (uint8_t)((mesh->next_digest + 1) % HS_DIGESTS);
    }
    return verdict;
}

static hs_drop forward(hs_mesh *mesh, uint16_t source, const uint8_t *data, size_t size) {
    const size_t header = header_size(mesh);
    if (size < header || data[0] != dispatch(mesh)) {
        return HS_DROP_MALFORMED;
    }
    const hs_drop verdict =
        hs_packet_check(&mesh->link, data + header, size - header, mesh->config.sink);
    if (verdict != HS_ACCEPTED) {
        return verdict;
    }
    hs_passage passage = {0};
    if (HS_IS_FIELD(&mesh->link)) {
        passage.attempt = data[ATTEMPT_AT];
        passage.made_ms = hs_now_ms(&mesh->link) - hs_load32(data + AGE_AT);
    }
    if (header >= TREE_HEADER_SIZE) {
        if (hs_load16(data + RANK_AT) <= mesh->route.rank) {
            hs_link_notify(&mesh->link, source);
        }
        if (data[HOPS_AT] >= (mesh->config.sink ? MOST_HOPS : MOST_HOPS - 1)) {
            return HS_DROP_HOP_LIMIT;
        }
        passage.hops = (uint8_t)(data[HOPS_AT] + 1);
    }
    if (is_paced(mesh)) {
        hs_pace_arrived(mesh, source, passage.hops);
    }
    return take_once(mesh, data + header, size - header, &passage);
}

static void on_received(void *user, uint16_t source, bool broadcast, uint8_t *data, size_t size) {
    hs_mesh *mesh = user;
    hs_drop verdict;
    if (HS_IS_FIELD(&mesh->link) && size > 0 &&
        (data[0] == HS_DISPATCH_DOWN || data[0] == HS_DISPATCH_FETCH)) {
        verdict = hs_downward_receive(mesh, source, data, size);
    } else {
        verdict = broadcast ? HS_DROP_MALFORMED : forward(mesh, source, data, size);
        HS_TRACE(&mesh->link, HS_TRACE_RECEIVED, data + header_size(mesh),
                 size > header_size(mesh) ? size - header_size(mesh) : 0, verdict);
    }
    if (verdict != HS_ACCEPTED) {
        on_dropped(mesh, verdict);
    }
}

static void on_sent(void *user, bool delivered) {
    hs_mesh *mesh = user;
    hs_queue *queue = &mesh->queue;
    if (HS_IS_FIELD(&mesh->link)) {
        hs_timed_route_sent(mesh, delivered);
    }
    if (!queue->sending) {
        return;
    }
    queue->sending = false;
    if (is_paced(mesh) && queue->rounds == 0 && queue->slots[queue->head].passage.hops == 0) {
        hs_pace_sent_own(mesh);
    }
    if (delivered) {
        hs_queue_advance(mesh, hs_has_sessions(&mesh->link));
    } else if (HS_IS_FIELD(&mesh->link)) {
        // A packet waits for as long as it takes, and the MAC paces the tries.
    } else if (++queue->rounds == ROUNDS) {
        hs_queue_advance(mesh, false);
        on_dropped(mesh, HS_DROP_UNDELIVERED);
    } else {
        const uint32_t pause_ms = (uint32_t)FIRST_PAUSE_MS << queue->rounds;
        queue->resume_ms = hs_now_ms(&mesh->link) + pause_ms + hs_jitter(&mesh->link, pause_ms);
        hs_route_round_failed(mesh, queue->rounds);
    }
    if (queue->rewind_owed) {
        hs_queue_rewind(mesh);
    }
}

static void send_head(hs_mesh *mesh, uint32_t *wait_us) {
    hs_queue *queue = &mesh->queue;
    if (!hs_due(&mesh->link, &queue->resume_ms, wait_us) || queue->sending || queue->waiting == 0 ||
        mesh->route.parent == HS_NOBODY || (is_paced(mesh) && !hs_pace_choose(mesh, wait_us))) {
        return;
    }
    const hs_queued *head = &queue->slots[queue->head];
    // The packet is aligned whatever its header, so that it is copied a word at a time.
    _Alignas(uint32_t) uint8_t buffer[HEADER_ROOM + HS_PACKET_MAX];
    uint8_t *data = buffer + HEADER_ROOM - header_size(mesh);
    data[0] = dispatch(mesh);
    data[HOPS_AT] = head->passage.hops;
    hs_store16(data + RANK_AT, mesh->route.rank);
    if (HS_IS_FIELD(&mesh->link)) {
        data[ATTEMPT_AT] = head->passage.attempt;
        hs_store32(data + AGE_AT, hs_now_ms(&mesh->link) - head->passage.made_ms);
    }
    memcpy(buffer + HEADER_ROOM, head->packet, head->size);
    queue->sending = hs_link_send(&mesh->link, mesh->route.parent, data,
                                  header_size(mesh) + head->size) == HS_OK;
    if (queue->sending) {
        HS_TRACE(&mesh->link, HS_TRACE_OFFERED, head->packet, head->size, mesh->route.parent);
    }
}

static const hs_link_handlers link_handlers = {
    .received = on_received,
    .sent = on_sent,
    .dropped = on_dropped,
    .beacon = hs_route_beacon,
    .answered = hs_route_answered,
    .peer_changed = hs_route_peer_changed,
    .measured = hs_route_measured,
};

static void start_routing(hs_mesh *mesh) {
#if HS_HAS_FIELD
    static const hs_link_handlers field_handlers = {
        .received = on_received,
        .sent = on_sent,
        .dropped = on_dropped,
        .beacon = hs_timed_route_call,
        .answered = hs_timed_route_answered,
        .peer_changed = hs_timed_route_peer_changed,
    };
    if (HS_IS_FIELD(&mesh->link)) {
        hs_link_use_handlers(&mesh->link, &field_handlers);
        hs_timed_route_start(mesh);
        return;
    }
    hs_link_use_handlers(&mesh->link, &link_handlers);
#endif
    hs_route_start(mesh);
}

hs_status hs_mesh_start(hs_mesh *mesh, const hs_platform *platform, const hs_mesh_config *config) {
    static const hs_mesh_handlers no_handlers = {0};
    memset(mesh, 0, sizeof *mesh);
    memcpy(&mesh->config, config, sizeof *config);
    if (config->handlers == NULL) {
        mesh->config.handlers = &no_handlers;
    }
    hs_link_config link_config = {
        .mac = config->mac,
        .idle_ms = config->fixed_routes ? FIXED_IDLE_MS : TREE_IDLE_MS,
        // With `field` built in, they depend on the profile, which only starting the link reveals.
        .handlers = HS_HAS_FIELD ? NULL : &link_handlers,
        .user = mesh,
    };
    if (HS_HAS_FIELD) {
        link_config.field = config->field;
        link_config.field.awake = config->field.awake || config->sink;
    }
    const hs_status status = hs_link_start(&mesh->link, platform, &link_config);
    if (status == HS_OK) {
        hs_link_digest_key(&mesh->link, mesh->digest_key);
        start_routing(mesh);
    }
    return hs_link_status(&mesh->link);
}

uint32_t hs_mesh_poll(hs_mesh *mesh) {
    uint32_t wait_us = HS_LONGEST_WAIT_US;
    if (hs_link_status(&mesh->link) == HS_OK) {
        (void)hs_tick(&mesh->link);
        if (HS_IS_FIELD(&mesh->link)) {
            hs_timed_route_poll(mesh);
        } else {
            hs_route_poll(mesh, &wait_us);
            hs_pace_poll(mesh);
        }
        send_head(mesh, &wait_us);
    }
    const uint32_t link_wait_us = hs_link_poll(&mesh->link);
    wait_us = link_wait_us < wait_us ? link_wait_us : wait_us;
    return HS_KEEPS_LOG(mesh) && hs_link_status(&mesh->link) == HS_OK
               ? hs_backlog_rest(mesh, wait_us)
               : wait_us;
}

hs_status hs_mesh_send(hs_mesh *mesh, const uint8_t *payload, size_t size, uint32_t *sequence) {
    hs_link *link = &mesh->link;
    if (size > HS_PAYLOAD_MAX) {
        return HS_INVALID;
    }
    uint8_t packet[HS_PACKET_MAX];
    const size_t sealed_size = hs_packet_seal(mesh, packet, 0, payload, size, sequence);
    if (sealed_size == 0) {
        return hs_link_status(link);
    }
    const hs_passage passage = {.made_ms = hs_now_ms(link)};
    hs_drop verdict;
    if (HS_KEEPS_LOG(mesh)) {
        verdict = hs_backlog_add(mesh, packet, sealed_size, &passage);
    } else {
        verdict = hs_mesh_take(mesh, packet, sealed_size, &passage);
        HS_TRACE(link, HS_TRACE_SEALED, packet, sealed_size, verdict);
    }
    if (verdict != HS_ACCEPTED) {
        on_dropped(mesh, HS_DROP_QUEUE_FULL);
        return HS_BUSY;
    }
    return HS_OK;
}

size_t hs_mesh_waiting(const hs_mesh *mesh) {
    return mesh->queue.waiting;
}

uint16_t hs_mesh_parent(const hs_mesh *mesh) {
    return mesh->route.parent;
}
