/* Starting and stopping the link. link_receive.c and link_send.c carry its frames. */
#include "hopseal/link.h"

#include <string.h>

#include "../flash/counters.h"
#include "../flash/region.h"
#include "keyring.h"
#include "mac.h"
#include "profile.h"
#include "timed_mac.h"
#include "timing.h"

/* Address, counter and security level. */
#define SHORTEST_NONCE 7
/* Past every rate limit's spacing, so that a time of zero means long ago. */
#define FIRST_MS 10000U

static bool suite_fits(const hs_link *link) {
    const hs_suite *suite = &link->crypto.suite;
    if (((unsigned)HS_PROFILES >> link->identity.profile & 1U) == 0) {
        return false;
    }
    if (hs_is_profile(link, HS_PROFILE_IEEE)) {
        return suite->id == HS_SUITE_AES128_CCM;
    }
    const size_t path_tag_size = hs_path_tag_size(link);
    return suite->nonce_size >= SHORTEST_NONCE &&
           (!hs_has_sessions(link) || hs_suite_allows_tag(suite, HS_LINK_TAG_SIZE)) &&
           (path_tag_size == 0 || hs_suite_allows_tag(suite, path_tag_size));
}

static hs_status prepare(hs_link *link) {
    const hs_platform *platform = link->platform;
    const hs_status status = hs_identity_load(&link->identity, platform);
    // An unprovisioned node tests its AES too, so that it can say which one it would run.
    const uint8_t suite = status == HS_OK ? link->identity.suite : hs_suite_at(0)->id;
    const bool selected = hs_crypto_select(&link->crypto, suite, platform->aes, platform->ccm);
    if (!selected) {
        memset(&link->crypto, 0, sizeof link->crypto);
    }
    if (status != HS_OK) {
        return status;
    }
    if (!selected || !suite_fits(link)) {
        return HS_NO_SUITE;
    }
    if (!hs_mac_settings_are_valid(&link->config.mac)) {
        return HS_INVALID;
    }
    return hs_counters_open(&link->counters, platform);
}

hs_status hs_link_start(hs_link *link, const hs_platform *platform, const hs_link_config *config) {
    static const hs_link_handlers no_handlers = {0};
    const hs_link_handlers *handlers = config->handlers != NULL ? config->handlers : &no_handlers;
    memset(link, 0, sizeof *link);
    link->platform = platform;
    memcpy(&link->config, config, sizeof *config);
    link->config.handlers = handlers;
    link->rank = HS_RANK_NONE;
    hs_keyring_clear(link);
    link->status = prepare(link);

    link->random = hs_crc32(link->counters.first, link->identity.salt, HS_VALUE_SIZE) | 1U;
    link->sequence = (uint8_t)hs_jitter(link, 256);
    link->now_ms = FIRST_MS;
    link->clock_us = platform->now_us(platform->context);
    if (link->status == HS_OK && HS_IS_FIELD(link)) {
        link->status = hs_timed_start(link);
    }
    return link->status;
}

void hs_link_stop(hs_link *link) {
    link->status = HS_UNPROVISIONED;
    if (HS_IS_FIELD(link)) {
        hs_timed_stop(link);
    }
    hs_keyring_clear(link);
    hs_wipe(link->neighbours, sizeof link->neighbours);
}

hs_status hs_link_status(const hs_link *link) {
    return link->status;
}

const hs_identity *hs_link_identity(const hs_link *link) {
    return &link->identity;
}

const hs_crypto *hs_link_crypto(const hs_link *link) {
    return &link->crypto;
}

void hs_link_set_route(hs_link *link, uint16_t parent, uint16_t rank) {
    link->parent = parent;
    link->rank = rank;
}

void hs_link_send_beacon(hs_link *link) {
    link->beacon_owed = true;
}
