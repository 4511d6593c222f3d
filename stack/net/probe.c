#include "probe.h"

#include "attempt.h"
#include "handshake.h"
#include "neighbours.h"
#include "poll.h"
#include "profile.h"
#include "timing.h"

#define TRIES 4
#define TRUSTING_POLLS 8
/* With no retries, most polls to a busy peer fail, and a handshake would end a working session. */
#define UNACKNOWLEDGED_TRUSTING_POLLS 32
#define PATIENCE_MS 300U
#define PATIENCE_JITTER_MS 200U
/* While data waits: time for the slowest board to check a POLL, back off and answer. */
#define BRIEF_PATIENCE_MS 50U

/* Returns false if the peer is past trying. */
static bool try_again(hs_link *link) {
    hs_probe *probe = &link->probe;
    hs_neighbour *session = hs_neighbour_find(link, probe->peer);
    // A peer that is merely busy misses polls too, so a session that nothing speaks against gets
    // more.
    const bool trusted = hs_has_sessions(link) && session != NULL && !(session->flags & HS_HELD);
    const uint8_t trusting_polls =
        link->config.mac.acknowledge ? TRUSTING_POLLS : UNACKNOWLEDGED_TRUSTING_POLLS;
    if (hs_has_sessions(link) && probe->phase == HS_POLL &&
        (session == NULL || probe->tries >= (trusted ? trusting_polls : TRIES))) {
        hs_attempt_enter(link, HS_HELLO);
    }
    if (probe->tries++ >= TRIES && !(trusted && probe->phase == HS_POLL)) {
        return false;
    }
    if (hs_has_sessions(link) && probe->phase == HS_HELLO) {
        return hs_send_hello(link, probe->peer, probe->serial);
    }
    if (hs_has_sessions(link) && probe->phase == HS_CONFIRM) {
        return session != NULL && hs_send_confirm(link, session);
    }
    hs_send_rank(link, probe->peer, HS_POLL);
    return true;
}

bool hs_probe_is_due(hs_link *link) {
    if (link->probe.peer == HS_NOBODY) {
        return hs_neighbour_flagged(link, HS_POLL_OWED) != NULL;
    }
    return hs_reached(link->now_ms, link->probe.due_ms);
}

void hs_probe_step(hs_link *link, uint32_t *wait_us) {
    hs_probe *probe = &link->probe;
    if (probe->peer == HS_NOBODY) {
        const hs_neighbour *doubted = hs_neighbour_flagged(link, HS_POLL_OWED);
        if (doubted == NULL || !hs_link_probe(link, doubted->address)) {
            return;
        }
    }
    if (!hs_due(link, &probe->due_ms, wait_us)) {
        return;
    }
    probe->due_ms = link->now_ms + PATIENCE_MS;
    if (try_again(link)) {
        (void)hs_due(link, &probe->due_ms, wait_us);
    } else {
        hs_attempt_fail(link, HS_PEER_SILENT);
        // Another neighbour may be waiting its turn.
        *wait_us = 0;
    }
}

void hs_probe_frame_done(hs_link *link, const hs_mac_outcome *outcome) {
    hs_probe *probe = &link->probe;
    if (probe->peer != outcome->destination || probe->phase != outcome->command) {
        return;
    }
    probe->due_ms = link->now_ms + PATIENCE_MS + hs_jitter(link, PATIENCE_JITTER_MS);
    hs_neighbour *session = hs_neighbour_find(link, probe->peer);
    if (!hs_has_sessions(link)) {
        return;
    }
    if (outcome->delivered) {
        if (!link->config.mac.acknowledge && hs_attempt_is_first_poll(link) && session != NULL &&
            !(session->flags & HS_HELD)) {
            probe->due_ms = link->now_ms + BRIEF_PATIENCE_MS;
        }
    } else if (session != NULL) {
        hs_neighbour_flag(link, session, HS_HELD);
    } else if (outcome->crowded || outcome->transmissions >= HS_MAC_TRIES) {
        // More HELLOs would only add to the crowd, or go to a peer that cannot hear this node.
        probe->tries = TRIES;
    }
}
