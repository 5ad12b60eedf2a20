#include "live/outlet.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "live/system.h"

/* Small enough that a slow reader's progress shows. */
static const size_t LARGEST_WRITE = (size_t)128 << 10;

struct outlet {
    int descriptor, wake;
    pthread_t writer;
    pthread_mutex_t lock;
    pthread_cond_t filled;
    char *ring;
    size_t capacity, start, backlog;
    uint64_t done;
    int error;
    bool closing;
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Called with the lock held, which it lets go of while it writes. */
static void write_piece(struct outlet *outlet)
{
    const char *piece = outlet->ring + outlet->start;
    size_t length = smaller(smaller(outlet->backlog, outlet->capacity - outlet->start), LARGEST_WRITE);
    pthread_mutex_unlock(&outlet->lock);
    int error = write_all(outlet->descriptor, piece, length) ? 0 : errno;
    pthread_mutex_lock(&outlet->lock);

    if (!outlet->error)
        outlet->error = error;
    outlet->done += length;
    outlet->backlog -= length;
    /* Starting over when empty leaves most of the ring untouched, so it costs no memory. */
    outlet->start = outlet->backlog ? (outlet->start + length) % outlet->capacity : 0;
    eventfd_write(outlet->wake, 1);
}

static void *write_until_closed(void *argument)
{
    struct outlet *outlet = argument;
    pthread_mutex_lock(&outlet->lock);
    while (!outlet->closing) {
        if (outlet->backlog)
            write_piece(outlet);
        else
            pthread_cond_wait(&outlet->filled, &outlet->lock);
    }
    pthread_mutex_unlock(&outlet->lock);
    return NULL;
}

static void outlet_free(struct outlet *outlet)
{
    pthread_cond_destroy(&outlet->filled);
    pthread_mutex_destroy(&outlet->lock);
    free(outlet->ring);
    free(outlet);
}

struct outlet *outlet_open(int descriptor, size_t capacity, int wake)
{
    struct outlet *outlet = xcalloc(1, sizeof *outlet);
    outlet->descriptor = descriptor;
    outlet->wake = wake;
    outlet->ring = xrealloc(NULL, capacity);
    outlet->capacity = capacity;
    pthread_mutex_init(&outlet->lock, NULL);
    pthread_cond_init(&outlet->filled, NULL);
    int error = pthread_create(&outlet->writer, NULL, write_until_closed, outlet);
    if (error) {
        outlet_free(outlet);
        errno = error;
        return NULL;
    }
    return outlet;
}

struct outlet_state outlet_state(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    struct outlet_state state = {outlet->backlog, outlet->capacity - outlet->backlog, outlet->done,
                                 outlet->error};
    pthread_mutex_unlock(&outlet->lock);
    return state;
}

void outlet_put(struct outlet *outlet, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    pthread_mutex_lock(&outlet->lock);
    size_t end = (outlet->start + outlet->backlog) % outlet->capacity;
    size_t first = smaller(length, outlet->capacity - end);
    memcpy(outlet->ring + end, bytes, first);
    memcpy(outlet->ring, (const char *)bytes + first, length - first);
    outlet->backlog += length;
    pthread_mutex_unlock(&outlet->lock);
    pthread_cond_signal(&outlet->filled);
}

void outlet_close(struct outlet *outlet)
{
    if (!outlet)
        return;
    pthread_mutex_lock(&outlet->lock);
    outlet->closing = true;
    bool stuck = outlet->backlog > 0;
    pthread_mutex_unlock(&outlet->lock);
    pthread_cond_signal(&outlet->filled);
    if (stuck) {
        pthread_detach(outlet->writer);
        return;
    }
    pthread_join(outlet->writer, NULL);
    outlet_free(outlet);
}
