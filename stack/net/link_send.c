/*
 * Sending. A frame is built and sealed only when the MAC is free to take it, so frames leave in the
 * order of their counters. Control frames need no queue: a pending (`owed`) one is only a flag.
 */
#include <string.h>

#include "beacon.h"
#include "handshake.h"
#include "mac.h"
#include "neighbours.h"
#include "poll.h"
#include "probe.h"
#include "profile.h"
#include "protect.h"
#include "replies.h"
#include "timed_mac.h"
#include "timing.h"

static bool is_free(const hs_link *link) {
    return link->status == HS_OK && hs_mac_is_idle(link);
}

/* Sends one pending control frame. Returns false if there was none. */
static bool pay_one_debt(hs_link *link) {
    hs_neighbour *session = hs_neighbour_flagged(link, HS_STATUS_OWED);
    hs_reply *reply = hs_reply_owed(link);
    if (session != NULL) {
        session->flags &= (uint8_t)~HS_STATUS_OWED;
        hs_send_rank(link, session->address, HS_STATUS);
    } else if (reply != NULL) {
        if (hs_has_sessions(link)) {
            (void)hs_send_reply(link, reply);
        } else {
            hs_send_rank(link, reply->peer, HS_STATUS);
        }
        reply->command = 0;
    } else if (link->hint_owed_to != HS_NOBODY) {
        hs_frame frame;
        hs_frame_begin(&frame, link, link->hint_owed_to, HS_HINT);
        hs_mac_send(link, &frame);
        link->hint_owed_to = HS_NOBODY;
    } else if (link->beacon_owed) {
        link->beacon_owed = false;
        hs_beacon_send(link);
    } else {
        return false;
    }
    return true;
}

static void send_control(hs_link *link, uint32_t *wait_us) {
    (void)hs_tick(link);
    hs_probe_step(link, wait_us);
    while (is_free(link) && pay_one_debt(link)) {
    }
}

uint32_t hs_link_poll(hs_link *link) {
    uint32_t wait_us = HS_LONGEST_WAIT_US;
    if (HS_IS_FIELD(link)) {
        (void)hs_tick(link);
        return hs_timed_poll(link);
    }
    // A busy MAC reads the clock itself, during its backoff and with its result.
    if (is_free(link)) {
        send_control(link, &wait_us);
    }
    if (link->status == HS_OK) {
        hs_mac_poll(link, &wait_us);
    }
    return wait_us;
}

size_t hs_link_capacity(const hs_link *link, uint16_t destination) {
    const bool tagged = hs_has_sessions(link) || hs_is_profile(link, HS_PROFILE_IEEE);
    const bool counted = hs_has_sessions(link) && destination == HS_BROADCAST;
    return HS_FRAME_MAX - hs_frame_header_size(link, destination) -
           (tagged ? HS_LINK_TAG_SIZE : 0U) - (counted ? HS_BROADCAST_COUNT_SIZE : 0U);
}

static bool seal_data(hs_link *link, hs_neighbour *session, hs_frame *frame) {
    if (session != NULL) {
        // In `field` a node does not know when a child listens, so it sends it no POLL.
        const bool polled = !HS_IS_FIELD(link) || session->address == link->parent;
        return (!polled || hs_poll_count_frame(link, session)) &&
               hs_session_seal(link, session, frame);
    }
    return hs_profile_in(link, 1U << HS_PROFILE_SHARED | 1U << HS_PROFILE_PLAIN) ||
           (hs_profile_in(link, 1U << HS_PROFILE_IEEE | 1U << HS_PROFILE_LINK) &&
            hs_network_seal(link, frame));
}

static bool may_send_data(hs_link *link, uint16_t destination) {
    if (HS_IS_FIELD(link)) {
        return hs_timed_takes_data(link, destination);
    }
    // Control goes first, or a stream of data would starve it.
    return hs_mac_is_idle(link) && hs_reply_owed(link) == NULL &&
           hs_neighbour_flagged(link, HS_STATUS_OWED) == NULL && !hs_probe_is_due(link) &&
           link->hint_owed_to == HS_NOBODY && !link->beacon_owed;
}

hs_status hs_link_send(hs_link *link, uint16_t destination, const uint8_t *data, size_t size) {
    if (link->status != HS_OK) {
        return link->status;
    }
    const bool broadcast = destination == HS_BROADCAST;
    if (size > hs_link_capacity(link, destination) || destination == HS_NOBODY ||
        destination == link->identity.address ||
        (broadcast && (hs_is_profile(link, HS_PROFILE_NATIVE) || HS_IS_FIELD(link)))) {
        return HS_INVALID;
    }
    if (!may_send_data(link, destination)) {
        return HS_BUSY;
    }

    hs_neighbour *session = NULL;
    if (hs_has_sessions(link) && !broadcast) {
        session = hs_neighbour_find(link, destination);
        if (session == NULL || session->flags & HS_HELD) {
            (void)hs_link_probe(link, destination);
            return HS_BUSY;
        }
    }
    hs_frame frame;
    hs_frame_begin(&frame, link, destination, HS_DATA);
    if (broadcast && hs_is_profile(link, HS_PROFILE_LINK)) {
        frame.header_size = frame.size += HS_BROADCAST_COUNT_SIZE;
    }
    if (HS_IS_FIELD(link) && hs_timed_has_more(link, destination)) {
        frame.bytes[0] |= HS_FRAME_PENDING;
    }
    if (size > 0) {
        memcpy(hs_frame_extend(&frame, size), data, size);
    }
    if (!seal_data(link, session, &frame)) {
        return link->status == HS_OK ? HS_BUSY : link->status;
    }
    hs_mac_send(link, &frame);
    return HS_OK;
}

/* Anyone can provoke a HINT or a reply when it suits them, so those must not affect the ETX. */
static bool measures_link(const hs_mac_outcome *outcome) {
    const uint8_t command = outcome->command;
    return outcome->destination != HS_BROADCAST && (command == HS_DATA || command == HS_POLL ||
                                                    command == HS_HELLO || command == HS_CONFIRM);
}

void hs_link_transmitted(hs_link *link, hs_tx_result result) {
    hs_mac_outcome outcome;
    if (!hs_mac_transmitted(link, result, &outcome)) {
        return;
    }
    (void)hs_tick(link);
    if (!HS_IS_FIELD(link)) {
        hs_probe_frame_done(link, &outcome);
    }

    const hs_link_handlers *handlers = link->config.handlers;
    if (handlers->measured != NULL && link->config.mac.acknowledge && measures_link(&outcome)) {
        handlers->measured(link->config.user, outcome.destination, outcome.transmissions,
                           outcome.delivered);
    }
    if (outcome.command == HS_DATA && handlers->sent != NULL) {
        handlers->sent(link->config.user, outcome.delivered);
    }
}
