/* POLL, STATUS and HINT: how a sender learns that its peer still has their session. */
#ifndef STACK_NET_POLL_H
#define STACK_NET_POLL_H

#include "frame.h"

/* Sends a POLL or a STATUS. The MAC must be idle. */
void hs_send_rank(hs_link *link, uint16_t peer, hs_command command);

hs_drop hs_rank_receive(hs_link *link, hs_frame *frame);

/* Counts a data frame toward the next poll. Returns false if the frame must wait for that poll. */
bool hs_poll_count_frame(hs_link *link, hs_neighbour *session);

/* A frame from this address could not be verified. */
void hs_owe_hint(hs_link *link, uint16_t peer);

void hs_hint_receive(hs_link *link, uint16_t peer);

#endif
