/* Sessions under loss, replay, reboots and eviction. This program also runs on the MSP430. */
#include <string.h>

#include "support/check.h"
#include "support/peer.h"

#define COMMAND_AT 9
#define FRAME_TYPE_MASK 0x07U
#define FRAME_TYPE_DATA 0x01U
#define DATA 0
#define HELLO 0xA1
#define POLL 0xA5
#define HINT 0xA7

static test_peer parent;
static test_peer child;
static air_frame hello;
static air_frame reply;
static air_frame confirm;
static air_frame data;
static air_frame frame;

/* Connects the two, and keeps the frames of the handshake and a first one of data. */
static void connect_on_record(void) {
    peer_create(&parent, HS_PROFILE_NATIVE, 1);
    peer_create(&child, HS_PROFILE_NATIVE, 2);
    CHECK(hs_link_probe(&child.link, 1));
    peer_pass(&child, &parent, &hello);
    peer_pass(&parent, &child, &reply);
    peer_pass(&child, &parent, &confirm);
    peer_pass(&parent, &child, &frame);
    peer_seal(&child, 1, &data);
    peer_hear(&parent, &data);
    CHECK_EQUAL(parent.received, 1);
}

static void replay_everything_to_the_parent(void) {
    const unsigned received = parent.received;
    peer_wait(&parent, 300);
    peer_hear(&parent, &confirm);
    peer_hear(&parent, &data);
    peer_wait(&parent, 300);
    peer_hear(&parent, &hello);
    while (peer_transmit(&parent, &frame, HS_TX_SENT)) {
    }
    peer_hear(&parent, &confirm);
    peer_hear(&parent, &data);
    CHECK_EQUAL(parent.received, received);
}

static void a_handshake_writes_no_flash(void) {
    peer_create(&parent, HS_PROFILE_NATIVE, 1);
    peer_create(&child, HS_PROFILE_NATIVE, 2);
    const unsigned changes = parent.flash_changes + child.flash_changes;
    peers_connect(&child, &parent);
    CHECK_EQUAL(parent.flash_changes + child.flash_changes, changes);
}

static void a_replayed_handshake_resets_nothing(void) {
    connect_on_record();
    replay_everything_to_the_parent();
    peer_hear(&child, &reply);
    CHECK_EQUAL(parent.events[HS_PEER_RESTARTED] + child.events[HS_PEER_RESTARTED], 0);
    peer_seal(&child, 1, &frame);
    peer_hear(&parent, &frame);
    CHECK_EQUAL(parent.received, 2);
}

static void old_frames_are_refused_after_a_newer_session(void) {
    connect_on_record();
    CHECK_EQUAL(peer_boot(&child), HS_OK);
    peer_wait(&parent, 300);
    CHECK(peers_can_talk(&child, &parent));
    replay_everything_to_the_parent();
}

static void old_frames_are_refused_after_the_receiver_reboots(void) {
    connect_on_record();
    CHECK_EQUAL(peer_boot(&parent), HS_OK);
    replay_everything_to_the_parent();
}

static void old_frames_are_refused_after_the_table_turns_over(void) {
    connect_on_record();
    for (uint16_t address = 3; address < 3 + HS_NEIGHBOURS; address++) {
        peer_create(&child, HS_PROFILE_NATIVE, address);
        peer_wait(&parent, 6000);
        peers_connect(&child, &parent);
    }
    peer_wait(&parent, 6000);
    peer_hear(&parent, &data);
    CHECK_EQUAL(parent.drops[HS_DROP_NO_SESSION], 1);
    replay_everything_to_the_parent();
}

static void a_full_table_says_so_and_keeps_its_busy_children(void) {
    peer_create(&parent, HS_PROFILE_NATIVE, 1);
    for (uint16_t address = 2; address < 1 + HS_NEIGHBOURS; address++) {
        peer_create(&child, HS_PROFILE_NATIVE, address);
        peers_connect(&child, &parent);
    }
    peer_create(&child, HS_PROFILE_NATIVE, 100);
    CHECK(hs_link_probe(&child.link, 1));
    peers_talk(&child, &parent, 100);
    CHECK_EQUAL(child.events[HS_PEER_FULL], 1);
    CHECK_EQUAL(parent.link.floor_serial, 0);
}

static void a_parent_that_acknowledges_without_the_session_is_found_out(bool hints_arrive) {
    connect_on_record();
    CHECK_EQUAL(peer_boot(&parent), HS_OK);
    unsigned lost = 0;
    for (unsigned step = 0; step < 300 && parent.received == 1; step++) {
        lost += hs_link_send(&child.link, 1, data.bytes, 1) == HS_OK;
        if (peer_transmit(&child, &frame, HS_TX_SENT)) {
            peer_hear(&parent, &frame);
        }
        if (peer_transmit(&parent, &frame, HS_TX_SENT) &&
            (hints_arrive || frame.bytes[COMMAND_AT] != HINT)) {
            peer_hear(&child, &frame);
        }
        peer_wait(&child, 100);
    }
    CHECK_EQUAL(parent.received, 2);
    CHECK_EQUAL(child.events[HS_PEER_RESTARTED], 1);
    CHECK(hints_arrive ? lost == 2 : lost < 64);
}

static void without_acknowledgements_a_busy_parent_keeps_its_session(void) {
    connect_on_record();
    child.link.config.mac.acknowledge = false;
    CHECK(hs_link_probe(&child.link, 1));
    // The parent misses everything for 8 s.
    for (unsigned step = 0; step < 80; step++) {
        (void)hs_link_send(&child.link, 1, data.bytes, 1);
        CHECK(peer_transmit(&child, &frame, HS_TX_SENT));
        peer_wait(&child, 90);
    }
    CHECK(peers_can_talk(&child, &parent));
    CHECK_EQUAL(child.events[HS_PEER_SILENT] + child.events[HS_PEER_RESTARTED], 0);
}

/* Offers the parent data until the child transmits, and returns the frame's command, or DATA. */
static unsigned offer_data(void) {
    for (unsigned waited_ms = 0; waited_ms < 1000 && child.on_air.size == 0; waited_ms++) {
        peer_wait(&child, 1);
        (void)hs_link_send(&child.link, 1, data.bytes, 1);
        (void)hs_link_poll(&child.link);
    }
    CHECK(peer_transmit(&child, &frame, HS_TX_SENT));
    return (frame.bytes[0] & FRAME_TYPE_MASK) == FRAME_TYPE_DATA ? DATA : frame.bytes[COMMAND_AT];
}

/* Leaves a child without acknowledgements just after the POLL that its next data has drawn. */
static void draw_a_poll(bool by_silence) {
    connect_on_record();
    child.link.config.mac.acknowledge = false;
    if (by_silence) {
        for (unsigned minute = 0; minute < 10; minute++) {
            peer_wait(&child, 60000U);
        }
    }
    for (unsigned sent = 1; !by_silence && sent < 240; sent++) {
        CHECK_EQUAL(offer_data(), DATA);
    }
    // Nothing follows the last frame, which the parent may be forwarding now.
    CHECK(!peer_transmit(&child, &frame, HS_TX_SENT));
    CHECK_EQUAL(offer_data(), POLL);
}

static void without_acknowledgements_data_follows_the_status(bool by_silence) {
    draw_a_poll(by_silence);
    peer_wait(&child, 40);
    CHECK_EQUAL(hs_link_send(&child.link, 1, data.bytes, 1), HS_BUSY);
    // The parent has had none of the data, and takes the counter from the POLL.
    peer_hear(&parent, &frame);
    peer_pass(&parent, &child, &frame);
    peer_seal(&child, 1, &frame);
    peer_hear(&parent, &frame);
    CHECK_EQUAL(parent.received, 2);
    CHECK(!peer_transmit(&child, &frame, HS_TX_SENT));
}

static void without_acknowledgements_a_lost_poll_delays_data_briefly(bool by_silence) {
    draw_a_poll(by_silence);
    const uint32_t polled_us = child.now_us;
    CHECK_EQUAL(offer_data(), POLL);
    CHECK_EQUAL(offer_data(), DATA);
    CHECK(child.now_us - polled_us < 60000UL);
    CHECK_EQUAL(offer_data(), DATA);
}

static void more_than_256_lost_frames_heal(void) {
    connect_on_record();
    // A real gap is cut short by POLL frames, so the test moves the sender's counter itself.
    child.link.neighbours[0].sent += 300;
    CHECK(peers_can_talk(&child, &parent));
    CHECK_EQUAL(parent.drops[HS_DROP_BAD_TAG], 1);
    CHECK_EQUAL(child.events[HS_PEER_RESTARTED], 0);

    for (unsigned lost = 0; lost < 300;) {
        (void)hs_link_send(&child.link, 1, data.bytes, 1);
        lost += peer_transmit(&child, &frame, HS_TX_SENT);
    }
    CHECK(peers_can_talk(&child, &parent));
}

static void a_count_at_its_end_brings_a_new_session(void) {
    connect_on_record();
    child.link.neighbours[0].sent = UINT32_MAX - 1;
    parent.link.neighbours[0].received = UINT32_MAX - 1;
    const uint32_t serial = child.link.neighbours[0].own_serial;
    CHECK(peers_can_talk(&child, &parent));
    CHECK(peers_can_talk(&child, &parent));
    CHECK(child.link.neighbours[0].own_serial > serial);
}

static void crossing_handshakes_give_one_session(void) {
    peer_create(&parent, HS_PROFILE_NATIVE, 1);
    peer_create(&child, HS_PROFILE_NATIVE, 2);
    CHECK(hs_link_probe(&child.link, 1) && hs_link_probe(&parent.link, 2));
    CHECK(peer_transmit(&child, &hello, HS_TX_SENT) && peer_transmit(&parent, &frame, HS_TX_SENT));
    peer_hear(&parent, &hello);
    peer_hear(&child, &frame);
    peers_talk(&child, &parent, 200);
    CHECK(child.answers == 1 && parent.answers == 1);
    CHECK_EQUAL(parent.events[HS_PEER_RESTARTED] + child.events[HS_PEER_RESTARTED], 0);
    CHECK(peers_can_talk(&child, &parent) && peers_can_talk(&parent, &child));
}

static void replayed_hellos_get_few_replies(void) {
    connect_on_record();
    unsigned replies = 0;
    const uint32_t began_us = parent.now_us;
    while (parent.now_us - began_us < 1000000UL) {
        peer_hear(&parent, &hello);
        replies += peer_transmit(&parent, &frame, HS_TX_SENT);
    }
    CHECK(replies >= 3 && replies <= 5);
}

static void a_replayed_confirm_draws_no_status_once_the_session_is_in_use(void) {
    connect_on_record();
    peer_wait(&parent, 300);
    peer_hear(&parent, &confirm);
    CHECK(!peer_transmit(&parent, &frame, HS_TX_SENT));
}

static void a_confirm_is_answered_again_if_the_status_was_lost(void) {
    peer_create(&parent, HS_PROFILE_NATIVE, 1);
    peer_create(&child, HS_PROFILE_NATIVE, 2);
    CHECK(hs_link_probe(&child.link, 1));
    peer_pass(&child, &parent, &hello);
    peer_pass(&parent, &child, &reply);
    peer_pass(&child, &parent, &confirm);
    CHECK(peer_transmit(&parent, &frame, HS_TX_SENT));
    peers_talk(&child, &parent, 600);
    CHECK_EQUAL(child.answers, 1);
}

static void a_count_is_found_again_after_254_lost_frames_and_no_more(void) {
    for (unsigned lost = 254; lost <= 256; lost++) {
        connect_on_record();
        child.link.neighbours[0].sent += lost;
        peer_seal(&child, 1, &frame);
        peer_hear(&parent, &frame);
        CHECK_EQUAL(parent.received, lost == 254 ? 2 : 1);
    }
}

static void replayed_ieee_polls_take_a_counter_a_second(void) {
    static air_frame polls[HS_NEIGHBOURS + 1];
    const size_t senders = sizeof polls / sizeof *polls;
    for (size_t i = 0; i < senders; i++) {
        peer_create(&child, HS_PROFILE_IEEE, (uint16_t)(2 + i));
        CHECK(hs_link_probe(&child.link, 1) && peer_transmit(&child, &polls[i], HS_TX_SENT));
    }
    peer_create(&parent, HS_PROFILE_IEEE, 1);
    const uint32_t began_us = parent.now_us;
    unsigned answers = 0;
    for (size_t i = 0; parent.now_us - began_us < 300000000UL; i++) {
        peer_hear(&parent, &polls[i % senders]);
        answers += peer_transmit(&parent, &frame, HS_TX_SENT);
    }
    CHECK(answers >= 300 && answers <= 300 + 64 + HS_NEIGHBOURS);
}

static void a_captured_node_cannot_shake_hands_as_another(void) {
    peer_create(&parent, HS_PROFILE_NATIVE, 1);
    peer_create(&child, HS_PROFILE_NATIVE, 2);
    child.link.identity.address = 3;
    CHECK(!peers_can_talk(&child, &parent));
    CHECK(parent.drops[HS_DROP_BAD_TAG] > 0);
}

static void a_reboot_never_repeats_a_handshake_value(void) {
    connect_on_record();
    CHECK_EQUAL(peer_boot(&child), HS_OK);
    CHECK(hs_link_probe(&child.link, 1));
    CHECK(peer_transmit(&child, &frame, HS_TX_SENT));
    CHECK_EQUAL(frame.bytes[COMMAND_AT], HELLO);
    CHECK(memcmp(frame.bytes + COMMAND_AT + 1, hello.bytes + COMMAND_AT + 1, HS_VALUE_SIZE) != 0);
    peer_hear(&child, &reply);
    CHECK_EQUAL(child.drops[HS_DROP_REPLAY], 1);
}

int main(void) {
    a_handshake_writes_no_flash();
    a_replayed_handshake_resets_nothing();
    old_frames_are_refused_after_a_newer_session();
    old_frames_are_refused_after_the_receiver_reboots();
    old_frames_are_refused_after_the_table_turns_over();
    a_full_table_says_so_and_keeps_its_busy_children();
    a_parent_that_acknowledges_without_the_session_is_found_out(true);
    a_parent_that_acknowledges_without_the_session_is_found_out(false);
    without_acknowledgements_a_busy_parent_keeps_its_session();
    without_acknowledgements_data_follows_the_status(false);
    without_acknowledgements_data_follows_the_status(true);
    without_acknowledgements_a_lost_poll_delays_data_briefly(false);
    without_acknowledgements_a_lost_poll_delays_data_briefly(true);
    more_than_256_lost_frames_heal();
    a_count_at_its_end_brings_a_new_session();
    crossing_handshakes_give_one_session();
    replayed_hellos_get_few_replies();
    a_replayed_confirm_draws_no_status_once_the_session_is_in_use();
    a_confirm_is_answered_again_if_the_status_was_lost();
    a_count_is_found_again_after_254_lost_frames_and_no_more();
    replayed_ieee_polls_take_a_counter_a_second();
    a_captured_node_cannot_shake_hands_as_another();
    a_reboot_never_repeats_a_handshake_value();
    return 0;
}
