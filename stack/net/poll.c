#include "poll.h"

#include <string.h>

#include "attempt.h"
#include "events.h"
#include "hopseal/bytes.h"
#include "mac.h"
#include "neighbours.h"
#include "profile.h"
#include "protect.h"
#include "replies.h"
#include "timed_mac.h"
#include "values.h"

#define COUNT_AT (2 * HS_VALUE_SIZE)
#define RANK_AT (COUNT_AT + 4)
#define RANK_SIZE 2
#define EPOCH_SIZE 1U

#define FRAMES_BETWEEN_POLLS 32
/* Without acknowledgements data waits for the poll, so polls are as rare as may be. */
#define UNACKNOWLEDGED_FRAMES_BETWEEN_POLLS 240
#define SILENCE_BEFORE_POLL_MS 600000UL
#define HINT_SPACING_MS 200U
#define HEEDING_SPACING_MS 1000U

void hs_send_rank(hs_link *link, uint16_t peer, hs_command command) {
    // A route offered to the parent would lead back through it.
    const uint16_t rank = peer == link->parent ? HS_RANK_NONE : link->rank;
    hs_frame frame;
    hs_frame_begin(&frame, link, peer, command);
    if (!hs_has_sessions(link)) {
        hs_store16(hs_frame_extend(&frame, RANK_SIZE), rank);
        hs_send_sessionless(link, &frame);
        return;
    }
    hs_neighbour *session = hs_neighbour_find(link, peer);
    uint8_t *body = hs_frame_extend(&frame, RANK_AT + RANK_SIZE);
    hs_own_value(link, body, session->own_serial);
    memcpy(body + HS_VALUE_SIZE, session->peer_value, HS_VALUE_SIZE);
    hs_store32(body + COUNT_AT, session->sent + 1);
    hs_store16(body + RANK_AT, rank);
    if (HS_IS_FIELD(link)) {
        *hs_frame_extend(&frame, EPOCH_SIZE) = hs_timed_epoch(link);
    }
    if (hs_session_seal(link, session, &frame)) {
        hs_mac_send(link, &frame);
    }
}

void hs_link_notify(hs_link *link, uint16_t peer) {
    if (link->status != HS_OK || peer == HS_NOBODY || peer == HS_BROADCAST) {
        return;
    }
    if (hs_has_sessions(link)) {
        hs_neighbour *session = hs_neighbour_find(link, peer);
        if (session != NULL) {
            hs_neighbour_flag(link, session, HS_STATUS_OWED);
        }
        return;
    }
    hs_reply *reply = hs_reply_allow(link, peer);
    if (reply != NULL) {
        reply->command = HS_STATUS;
    }
}

static hs_drop open_in_session(hs_link *link, hs_frame *frame) {
    const uint8_t *body = hs_frame_body(frame);
    hs_neighbour *session = hs_neighbour_find(link, frame->source);
    if (session == NULL) {
        return HS_DROP_NO_SESSION;
    }
    uint8_t own[HS_VALUE_SIZE];
    hs_own_value(link, own, session->own_serial);
    if (!hs_equal(body, session->peer_value, HS_VALUE_SIZE) ||
        !hs_equal(body + HS_VALUE_SIZE, own, HS_VALUE_SIZE)) {
        return HS_DROP_NO_SESSION;
    }
    const hs_drop verdict = hs_session_open(link, session, frame, hs_load32(body + COUNT_AT));
    if (verdict == HS_ACCEPTED && frame->command == HS_STATUS) {
        session->unconfirmed = 0;
        session->flags &= (uint8_t)~(HS_POLL_OWED | HS_HELD);
    }
    return verdict;
}

hs_drop hs_rank_receive(hs_link *link, hs_frame *frame) {
    const bool sessions = hs_has_sessions(link);
    const size_t rank_at = sessions ? RANK_AT : 0;
    if (hs_frame_body_size(frame) != rank_at + RANK_SIZE + (HS_IS_FIELD(link) ? EPOCH_SIZE : 0U) +
                                         (sessions ? HS_LINK_TAG_SIZE : 0U)) {
        return HS_DROP_MALFORMED;
    }
    const hs_drop verdict = sessions ? open_in_session(link, frame) : HS_ACCEPTED;
    if (verdict != HS_ACCEPTED) {
        return verdict;
    }
    if (frame->command == HS_POLL) {
        // Each answer takes a counter, and a full table may have forgotten that the poll is old.
        if (hs_is_profile(link, HS_PROFILE_IEEE) && hs_neighbour_find(link, HS_NOBODY) == NULL &&
            !hs_reply_afford(link)) {
            return HS_DROP_RATE_LIMIT;
        }
        hs_link_notify(link, frame->source);
        return HS_ACCEPTED;
    }
    if (HS_COMMANDS && HS_IS_FIELD(link)) {
        hs_timed_epoch_answered(link, hs_frame_body(frame)[rank_at + RANK_SIZE]);
    }
    hs_attempt_answered(link, frame->source);
    if (link->config.handlers->answered != NULL) {
        link->config.handlers->answered(link->config.user, frame->source,
                                        hs_load16(hs_frame_body(frame) + rank_at));
    }
    return HS_ACCEPTED;
}

bool hs_poll_count_frame(hs_link *link, hs_neighbour *session) {
    // A poll that follows a frame contends with that frame's next hop, and only a retry would make
    // up for a collision. So without acknowledgements it goes before the next frame instead.
    const uint8_t most = link->config.mac.acknowledge ? FRAMES_BETWEEN_POLLS
                                                      : UNACKNOWLEDGED_FRAMES_BETWEEN_POLLS + 1;
    if (session->unconfirmed < most) {
        session->unconfirmed++;
    }
    if (session->unconfirmed == most ||
        link->now_ms - session->heard_ms >= SILENCE_BEFORE_POLL_MS) {
        hs_neighbour_flag(link, session, HS_POLL_OWED);
        return HS_IS_FIELD(link) || link->config.mac.acknowledge ||
               !hs_link_probe(link, session->address) || !hs_attempt_is_first_poll(link);
    }
    return true;
}

void hs_owe_hint(hs_link *link, uint16_t peer) {
    if (link->now_ms - link->hint_sent_ms >= HINT_SPACING_MS) {
        link->hint_sent_ms = link->now_ms;
        link->hint_owed_to = peer;
    }
}

void hs_hint_receive(hs_link *link, uint16_t peer) {
    hs_neighbour *session = hs_neighbour_find(link, peer);
    if (session != NULL && link->now_ms - link->hint_heeded_ms >= HEEDING_SPACING_MS) {
        link->hint_heeded_ms = link->now_ms;
        hs_neighbour_flag(link, session, HS_POLL_OWED | HS_HELD);
    }
}
