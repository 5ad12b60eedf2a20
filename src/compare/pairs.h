/* One metric of two runs, read at the same places. */
#pragma once

#include "trainvet/comparison.h"

/* Both curves at the places of the sparser one, over the stretch that they share. */
struct pairs {
    double *base, *other;
    double *gap;             /* `other` less `base` */
    const struct where **at; /* in the other run */
    size_t count;
};

struct pairs pair_up(const struct contrast *contrast, const struct series *base, const struct series *other);
void pairs_free(struct pairs *pairs);
