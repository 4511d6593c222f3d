#include "callers.h"

#include <string.h>

#include "../net/timing.h"
#include "allowance.h"
#include "quality.h"

/* In microseconds a round. Two crystals differ by 100 ppm at most, and wander by 2 ppm. */
#define UNKNOWN_DRIFT_US 800
#define WANDER_US 16U
#define LONGEST_BASELINE 7U

/* Beyond a few missed calls, a change of temperature may have changed the drift. */
#define USUAL_MISSES 2U
#define WIDENING_US 16U
#define WIDEST_GUARD_US 16000UL

/* Coprime to 2 and 4, so that a candidate parent is heard on each channel in turn. */
#define ROUNDS_BETWEEN_SPARE_CALLS 15U
#define MISSES_TO_FORGET 96U

/* Anyone can forge an unverified call, so its sender ranks below every neighbour with a route. */
#define RUMOUR_RANK 0x8000U

hs_caller *hs_caller_find(hs_link *link, uint16_t address) {
    for (size_t i = 0; i < HS_CANDIDATES && address != HS_NOBODY; i++) {
        if (link->field.callers[i].timetable.address == address) {
            return &link->field.callers[i];
        }
    }
    return NULL;
}

static bool is_in_use(const hs_link *link, const hs_caller *caller) {
    const uint16_t address = caller->timetable.address;
    return address != HS_NOBODY && (address == link->parent || address == link->probe.peer);
}

/* The neighbour with the highest demerit is the first to be evicted. */
static uint32_t demerit(const hs_caller *caller) {
    if (caller->timetable.address == HS_NOBODY) {
        return UINT32_MAX;
    }
    const bool useless = hs_quality_is_gone(caller) || caller->barred > 0;
    const uint16_t rank = caller->rank | (hs_caller_is_rumour(caller) ? RUMOUR_RANK : 0U);
    return ((uint32_t)useless << 16) + rank + hs_quality_cost(caller);
}

static hs_caller *place_for(hs_link *link, const hs_caller *newcomer) {
    hs_caller *worst = NULL;
    uint32_t highest = demerit(newcomer);
    for (size_t i = 0; i < HS_CANDIDATES; i++) {
        hs_caller *other = &link->field.callers[i];
        if (!is_in_use(link, other) && demerit(other) > highest) {
            worst = other;
            highest = demerit(other);
        }
    }
    return worst;
}

static uint32_t doubt_per_round(const hs_link *link, const hs_caller *caller) {
    if (caller->baseline == 0) {
        return UNKNOWN_DRIFT_US;
    }
    const uint32_t measuring_us = 4 * (uint32_t)link->field.slack_us / caller->baseline;
    return WANDER_US + (measuring_us < 2 * UNKNOWN_DRIFT_US ? measuring_us : 2 * UNKNOWN_DRIFT_US);
}

uint32_t hs_caller_doubt_at(const hs_link *link, const hs_caller *caller, uint32_t at_us) {
    const int32_t eighths =
        8 * (int32_t)caller->ahead + 1 + hs_since(at_us, caller->due_us) / 1000000;
    return doubt_per_round(link, caller) * (uint32_t)(eighths > 1 ? eighths : 1) / 8;
}

uint32_t hs_caller_guard(const hs_link *link, const hs_caller *caller) {
    const unsigned suspect = caller->missed > USUAL_MISSES ? caller->missed - USUAL_MISSES : 0U;
    // Calls may be an eighth of a round further apart than their rounds.
    const uint32_t doubt_us = (doubt_per_round(link, caller) + suspect * WIDENING_US) *
                              (8 * (uint32_t)caller->ahead + 1) / 8;
    return 4 * (uint32_t)link->field.slack_us +
           (doubt_us < WIDEST_GUARD_US ? doubt_us : (uint32_t)WIDEST_GUARD_US);
}

static void expect(const hs_link *link, hs_caller *caller, uint16_t ahead) {
    caller->ahead = ahead;
    caller->due_us = hs_call_of(link, &caller->timetable, ahead).at_us;
}

static void pass_call(const hs_link *link, hs_caller *caller) {
    if (hs_since(caller->due_us, caller->resume_us) > 0) {
        caller->resume_us = caller->due_us - (uint32_t)HS_ROUND_US; // or it would wrap round
    }
    if (caller->barred > 0) {
        caller->barred--;
    }
    expect(link, caller, (uint16_t)(caller->ahead + 1));
    if (caller->missed >= MISSES_TO_FORGET || caller->ahead == UINT16_MAX) {
        memset(caller, 0, sizeof *caller);
    }
}

static void take(hs_link *link, hs_caller *caller, const hs_call *call) {
    const int16_t drift = caller->timetable.drift;
    caller->timetable = call->timetable;
    caller->timetable.drift = drift;
    caller->timetable.start_us =
        call->began_us - hs_on_own_clock(&caller->timetable, call->offset_us);
    caller->vouched_ms = call->vouched_ms;
    caller->rank = call->rank;
    caller->flags = call->flags;
    caller->rssi = call->rssi;
    caller->invited = call->invitation;
    caller->skipped = 0;
    caller->missed = 0;
    expect(link, caller, 0);
    if (!call->invitation || hs_since(call->began_us, caller->due_us) > 0) {
        pass_call(link, caller);
    }
}

static void learn_drift(hs_caller *caller, uint16_t rounds, int32_t error_us) {
    const uint32_t baseline = (uint32_t)caller->baseline + rounds;
    const int32_t most = 16L * UNKNOWN_DRIFT_US;
    const int32_t drift = caller->timetable.drift + 16 * error_us / (int32_t)baseline;
    caller->timetable.drift = (int16_t)(drift > most ? most : drift < -most ? -most : drift);
    caller->baseline = (uint8_t)(baseline < LONGEST_BASELINE ? baseline : LONGEST_BASELINE);
}

/* True if it is the call that was expected, at the time expected. */
static bool keep_time(hs_link *link, hs_caller *caller, const hs_call *call) {
    const uint32_t rounds = call->timetable.number - caller->timetable.number;
    if (rounds != caller->ahead && rounds + 1 != caller->ahead) {
        return false;
    }
    const uint32_t expected_us = hs_round_start(&caller->timetable, (uint16_t)rounds) +
                                 hs_on_own_clock(&caller->timetable, call->offset_us);
    const int32_t error_us = hs_since(call->began_us, expected_us);
    const int32_t most_us = (int32_t)(hs_caller_guard(link, caller) + link->field.slack_us);
    if (error_us > most_us || error_us < -most_us) {
        return false;
    }
    // An invitation may come at any point of a round, so only two calls measure the drift.
    if (rounds > 0 && !call->invitation && !caller->invited) {
        learn_drift(caller, (uint16_t)rounds, error_us);
    }
    if (!call->invitation) {
        hs_quality_call(caller, hs_call_of(link, &caller->timetable, (uint16_t)rounds).hop, true);
        hs_quality_settle(caller, (call->flags & HS_CALL_WAS_FULL) != 0);
    }
    take(link, caller, call);
    return true;
}

/* A rebooted neighbour's round numbers jump ahead. A lost one may have drifted out of its guard. */
static bool starts_afresh(const hs_caller *caller, const hs_call *call) {
    const int32_t lead = hs_since(call->timetable.number, caller->timetable.number + caller->ahead);
    return lead > 0 || (lead >= -1 && hs_quality_is_gone(caller));
}

bool hs_caller_heard(hs_link *link, hs_call *call) {
    hs_caller *caller = hs_caller_find(link, call->timetable.address);
    const bool parent = call->timetable.address == link->parent;
    const bool doubted = HS_COMMANDS && call->flags & HS_CALL_RUMOUR &&
                         !(parent && link->field.epochs.parent_is_ahead);
    if (caller == NULL) {
        hs_caller newcomer = {.resume_us = call->began_us};
        hs_quality_guess(&newcomer, call->rssi);
        take(link, &newcomer, call);
        caller = place_for(link, &newcomer);
        if (caller != NULL) {
            *caller = newcomer;
        }
        return true;
    }
    if (doubted && parent) {
        call->rank = caller->rank;
        call->vouched_ms = caller->vouched_ms;
    }
    if (keep_time(link, caller, call)) {
        return true;
    }
    // An unverified call must neither disturb the timing from verified calls, nor shut them out.
    const bool loose = !parent && hs_caller_is_rumour(caller);
    if (!loose && (!starts_afresh(caller, call) || (doubted && !hs_quality_is_gone(caller)))) {
        return false;
    }
    caller->timetable.drift = 0;
    caller->baseline = 0;
    caller->barred = 0;
    take(link, caller, call);
    return true;
}

void hs_caller_missed(hs_link *link, hs_caller *caller) {
    hs_quality_call(caller, hs_call_of(link, &caller->timetable, caller->ahead).hop, false);
    caller->skipped = 0;
    pass_call(link, caller);
}

void hs_caller_catch_up(hs_link *link, hs_caller *caller, uint32_t now_us) {
    while (caller->timetable.address != HS_NOBODY && hs_reached(now_us, caller->due_us)) {
        if (caller->skipped < UINT8_MAX) {
            caller->skipped++;
        }
        pass_call(link, caller);
    }
}

bool hs_caller_is_awaited(const hs_link *link, const hs_caller *caller) {
    if (caller->timetable.address == HS_NOBODY) {
        return false;
    }
    if (is_in_use(link, caller)) {
        return true;
    }
    return hs_allowance_holds(link, HS_ALLOWS_ANY_WINDOWS) &&
           (!hs_reached(hs_now_ms(link), link->field.rounds.eager_until_ms) ||
            (HS_COMMANDS && link->field.epochs.parent_is_ahead) || !hs_quality_is_known(caller) ||
            caller->skipped + 1U >= ROUNDS_BETWEEN_SPARE_CALLS);
}
