/* Sleeping motes shut a revoked one out and change their beacon key. The test plays the gateway. */
#include <string.h>

#include "../../stack/field/upward.h"
#include "hopseal/bytes.h"
#include "support/check.h"
#include "support/field.h"

#define SECOND FIELD_SECOND
#define MINUTE FIELD_MINUTE
#define EPOCH_AT 8 /* in a call's fields */
#define CALL_SIZE 13

static test_network network;
static uint32_t orders;

static const hs_epochs *epochs_of(size_t mote) {
    return &field_mesh(&network, mote)->link.field.epochs;
}

static uint16_t parent_of(size_t mote) {
    return hs_mesh_parent(field_mesh(&network, mote));
}

/* Along the mote's present route, as the gateway would send it. False if it has none. */
static bool send(size_t mote, uint8_t epoch, size_t revoked, bool switches) {
    hs_mesh *mesh = field_mesh(&network, mote);
    uint8_t route[NETWORK_MOTES];
    size_t hops = 0;
    for (size_t step = mote; step != 0; step = parent_of(step) - 1U) {
        if (step == revoked || parent_of(step) == HS_NOBODY || hops == NETWORK_MOTES) {
            return false;
        }
        route[hops++] = (uint8_t)(step + 1);
    }
    const uint32_t ticket = hs_upward_next(mesh);
    if (!hs_upward_send(mesh, HS_KIND_RESULT, route, 0)) {
        return false;
    }
    mote_type(&network.motes[mote], "\n");
    uint8_t body[5 + FIELD_REVOCATION_MAX] = {2, 0xFF, 0xFF, 0xFF, 0xFF};
    const size_t body_size =
        5 + field_revocation(body + 5, epoch, (uint16_t)(revoked + 1), switches);
    uint8_t packet[HS_DOWNWARD_MAX];
    const size_t size = field_order(packet, mote, ++orders, ticket, body, body_size);
    uint8_t *start = packet + mote - hops;
    start[0] = packet[0];
    start[1] = (uint8_t)hops;
    for (size_t i = 0; i < hops; i++) {
        start[2 + i] = route[hops - 1 - i];
    }
    return field_send_down(&network, start, size - (mote - hops));
}

static void tell(size_t mote, uint8_t epoch, size_t revoked) {
    for (unsigned tries = 0; epochs_of(mote)->newest < epoch; tries++) {
        CHECK(tries < 8);
        (void)send(mote, epoch, revoked, false);
        network_run(&network, 30 * SECOND);
    }
}

static void switch_keys(uint8_t epoch, size_t revoked) {
    CHECK(send(0, epoch, revoked, true));
    network_run(&network, MINUTE);
}

static void check_delivery(size_t revoked) {
    network_run(&network, 2 * MINUTE);
    memset(network.delivered, 0, sizeof network.delivered);
    network_run(&network, 3 * MINUTE);
    for (size_t mote = 1; mote < network.size; mote++) {
        CHECK_EQUAL(network.delivered[mote] > 0, mote != revoked);
        CHECK(mote == revoked || parent_of(mote) != revoked + 1);
    }
}

static void its_children_are_rescued_and_reboots_do_not_let_it_back(uint64_t seed) {
    field_form(&network, 6, 2, seed, "traffic=periodic interval=30000");
    const size_t revoked = parent_of(5) - 1U;
    for (size_t mote = 0; mote < revoked; mote++) {
        tell(mote, 1, revoked);
    }
    switch_keys(1, revoked);
    for (size_t mote = revoked + 1; mote < network.size; mote++) {
        tell(mote, 1, revoked);
    }
    check_delivery(revoked);
    for (size_t mote = 0; mote < network.size; mote++) {
        mote_power_cycle(&network.motes[mote]);
        CHECK_EQUAL(epochs_of(mote)->calling, mote != revoked);
    }
    check_delivery(revoked);
}

/* A revoked node that goes on calling as if all were well: here, a sink that is told nothing. */
static void a_child_leaves_a_parent_that_keeps_the_old_key(void) {
    field_form(&network, 3, 2, 1, "traffic=periodic interval=30000");
    CHECK(mote_command(&network.motes[1], "set role=sink"));
    network.reach = 1;
    network_run(&network, 3 * MINUTE);
    CHECK_EQUAL(parent_of(2), 2);
    network.reach = 2;
    switch_keys(1, 1);
    network_run(&network, 2 * MINUTE);
    CHECK_EQUAL(parent_of(2), 1);
    tell(2, 1, 1);
}

static void a_mote_that_was_off_catches_up_with_several_epochs(void) {
    field_form(&network, 4, 1, 1, "traffic=periodic interval=30000");
    virtual_set_power(&network.motes[2].board, false);
    for (uint8_t epoch = 1; epoch <= 3; epoch++) {
        tell(0, epoch, 10U + epoch);
        tell(1, epoch, 10U + epoch);
        switch_keys(epoch, 10U + epoch);
    }
    mote_power_cycle(&network.motes[2]);
    for (size_t mote = 2; mote <= 3; mote++) {
        for (uint8_t epoch = 1; epoch <= 3; epoch++) {
            tell(mote, epoch, 10U + epoch);
        }
    }
    check_delivery(NETWORK_MOTES);
    CHECK_EQUAL(epochs_of(3)->calling, 3);
}

static void a_mote_that_awaits_its_key_leaves_a_poor_parent_for_a_better_one(void) {
    field_form(&network, 4, 3, 1, "traffic=periodic interval=30000");
    network.reach = 1;
    network_run(&network, 3 * MINUTE);
    for (size_t mote = 0; mote < 3; mote++) {
        tell(mote, 1, 8);
    }
    switch_keys(1, 8);
    CHECK(parent_of(3) == 3 && epochs_of(3)->parent_is_ahead);
    network.reach = 3;
    network_run(&network, 6 * MINUTE);
    CHECK(parent_of(3) == 1 && epochs_of(3)->parent_is_ahead);
}

static void hear(size_t mote, virtual_frame frame) {
    node_app *node = &network.motes[mote].board.state.node;
    node_frame_received_at(node, frame.bytes, frame.size, -30,
                           node->platform.now_us(node->platform.context));
    mote_type(&network.motes[mote], "\n");
}

static bool follows(size_t mote, uint16_t address) {
    bool found = false;
    for (size_t i = 0; i < HS_CANDIDATES; i++) {
        found |= field_mesh(&network, mote)->link.field.callers[i].timetable.address == address;
    }
    return found;
}

static void the_old_key_and_the_revoked_address_open_no_call(void) {
    field_form(&network, 2, 1, 1, "");
    const uint8_t fields[CALL_SIZE] = {[9] = 0x38, [10] = 25};
    tell(1, 1, 8);
    hear(1, field_call(9, fields, sizeof fields));
    hear(1, field_call(10, fields, sizeof fields));
    CHECK(!follows(1, 9) && follows(1, 10));
    switch_keys(1, 8);
    hear(1, field_call(11, fields, sizeof fields));
    CHECK(!follows(1, 11));
}

static void forged_rumours_move_no_route_and_write_no_flash(void) {
    field_form(&network, 4, 2, 1, "traffic=periodic interval=30000");
    network_run(&network, 10 * MINUTE);
    const uint16_t parent = parent_of(3);
    const uint16_t rank = field_mesh(&network, 3)->route.rank;
    const uint64_t touched = network.motes[3].board.flash.touched;
    const unsigned delivered = network.delivered[3];
    for (uint32_t round = 0; round < 100; round++) {
        uint8_t fields[CALL_SIZE] = {[EPOCH_AT] = 200, [9] = 0x38, [10] = 25};
        hs_store32(fields, 0x40000000 + (round << 8));
        hear(3, field_call((uint16_t)(round % 2 ? 1 + round / 2 % 3 : 100 + round), fields,
                           sizeof fields));
        network_run(&network, 3 * SECOND);
        CHECK_EQUAL(parent_of(3), parent);
        CHECK(field_mesh(&network, 3)->route.rank + 4 >= rank);
        CHECK(!epochs_of(3)->parent_is_ahead);
    }
    CHECK(network.delivered[3] >= delivered + 9);
    CHECK_EQUAL(network.motes[3].board.flash.touched, touched);
}

/* Mote 1 really is at the forged call's time and channel, so only its STATUS can expose it. */
static void a_rumour_counts_only_if_the_status_confirms_it(void) {
    field_form(&network, 3, 2, 1, "");
    network_run(&network, 10 * MINUTE);
    CHECK_EQUAL(parent_of(2), 1);
    hs_mesh *mesh = field_mesh(&network, 2);
    for (size_t i = 0; i < HS_CANDIDATES; i++) {
        if (mesh->link.field.callers[i].timetable.address == 2) {
            mesh->link.field.callers[i].flags |= 0x20;
            mesh->route.wanted = 2;
        }
    }
    CHECK_EQUAL(mesh->route.wanted, 2);
    mesh->link.config.handlers->answered(mesh, 2, 0);
    CHECK_EQUAL(parent_of(2), 1);
}

int main(void) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        its_children_are_rescued_and_reboots_do_not_let_it_back(seed);
    }
    a_child_leaves_a_parent_that_keeps_the_old_key();
    a_mote_that_was_off_catches_up_with_several_epochs();
    a_mote_that_awaits_its_key_leaves_a_poor_parent_for_a_better_one();
    the_old_key_and_the_revoked_address_open_no_call();
    forged_rumours_move_no_route_and_write_no_flash();
    a_rumour_counts_only_if_the_status_confirms_it();
    return 0;
}
