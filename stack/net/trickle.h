/* When to send beacons: Trickle (RFC 6206), and an early one for a neighbour without a route. */
#ifndef STACK_NET_TRICKLE_H
#define STACK_NET_TRICKLE_H

#include "hopseal/mesh.h"

void hs_trickle_start(hs_mesh *mesh);

/* Something has changed that the neighbours should hear soon. */
void hs_trickle_reset(hs_mesh *mesh);

/* Sends this many beacons soon. The interval stays, since a node that cannot join asks for ever. */
void hs_trickle_solicit(hs_mesh *mesh, uint8_t beacons);

/* A neighbour's beacon offered as good a route as this node's would. */
void hs_trickle_heard(hs_mesh *mesh);

void hs_trickle_poll(hs_mesh *mesh, uint32_t *wait_us);

#endif
