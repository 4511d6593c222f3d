/*
 * Where the probe stands: whom it is trying, and with which command. That is POLL, then HELLO if
 * that gets no answer, then CONFIRM. Frames that arrive move it on; probe.c sends its frames.
 */
#ifndef STACK_NET_ATTEMPT_H
#define STACK_NET_ATTEMPT_H

#include "frame.h"

/* Makes this the command to try, at once. */
void hs_attempt_enter(hs_link *link, hs_command phase);

/* The probe is polling, and has not had to repeat its POLL. */
static inline bool hs_attempt_is_first_poll(const hs_link *link) {
    return link->probe.phase == HS_POLL && link->probe.tries <= 1;
}

void hs_attempt_session_installed(hs_link *link, const hs_neighbour *session);
void hs_attempt_answered(hs_link *link, uint16_t peer);

/* Ends the probe, removes the peer's session, and tells the layer above. */
void hs_attempt_fail(hs_link *link, hs_peer_event why);

#endif
