#include "live/tap.h"

#include <math.h>

static const size_t CAPACITY = (size_t)8 << 20;
/* A reader earns a second of waiting for this many bytes, so it cannot slow the output below that rate. */
static const double LEAST_BYTES_PER_SECOND = 10e6;
/* Rides out a moment in which a healthy reader gets no processor. */
static const double MOST_PATIENCE = 1;

bool tap_open(struct tap *tap, int descriptor, int wake)
{
    *tap = (struct tap){.outlet = outlet_open(descriptor, CAPACITY, wake), .patience = MOST_PATIENCE};
    return tap->outlet != NULL;
}

void tap_close(struct tap *tap)
{
    outlet_close(tap->outlet);
    tap->outlet = NULL;
}

bool tap_asks_to_wait(struct tap *tap, size_t room, double waited)
{
    if (!tap->outlet)
        return false;
    struct outlet_state state = outlet_state(tap->outlet);
    double earned = (double)(state.done - tap->credited) / LEAST_BYTES_PER_SECOND;
    tap->credited = state.done;
    tap->patience = fmax(0, fmin(tap->patience - waited + earned, MOST_PATIENCE));
    /* Dropping lasts until half of the queue is free: one gap is easier to read around than many. */
    if (state.room < room && tap->patience <= 0)
        tap->dropping = true;
    else if (state.room >= CAPACITY / 2)
        tap->dropping = false;
    return state.room < room && !tap->dropping;
}

bool tap_offer(struct tap *tap, struct span header, struct span body)
{
    if (!tap->outlet)
        return false;
    if ((tap->dropping && body.length) || outlet_state(tap->outlet).room < header.length + body.length) {
        tap->lost += body.length;
        return false;
    }
    outlet_put(tap->outlet, header.start, header.length);
    outlet_put(tap->outlet, body.start, body.length);
    return true;
}

struct outlet_state tap_state(const struct tap *tap)
{
    return tap->outlet ? outlet_state(tap->outlet) : (struct outlet_state){0};
}
