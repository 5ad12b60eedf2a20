/* Bytes to lines, and each line to the reader that the start of the file calls for. */
#include <stdlib.h>

#include "input/lines.h"
#include "input/paddle.h"
#include "input/table/tables.h"
#include "input/utf16.h"
#include "trainvet/input.h"
#include "trainvet/text.h"

struct feed {
    struct source *source;
    struct lines *lines;
    char mark[UTF16_MARK_BYTES]; /* the first bytes */
    size_t mark_length;
    struct utf16 *utf16;
    struct tables *tables; /* NULL once the input is known to be text */
    bool is_launcher;
    bool copies_workerlog;
};

/* Whether a line of a launcher's log is a copy of one that a rank's file holds too. */
static bool is_copied(struct feed *feed, struct span text)
{
    bool is_own = is_paddle_console(text);
    feed->copies_workerlog |= is_own;
    return feed->copies_workerlog && !is_own;
}

static void take_line(void *context, struct span text, enum line_end end, uint32_t number)
{
    struct feed *feed = context;
    if (feed->is_launcher && is_copied(feed, text))
        return;
    if (!feed->tables) {
        source_line(feed->source, text, end, number);
    } else if (!tables_line(feed->tables, text, end, number)) {
        tables_close(feed->tables);
        feed->tables = NULL;
    }
}

struct feed *feed_open(struct parser *parser, const struct log_file *file)
{
    struct feed *feed = xcalloc(1, sizeof *feed);
    feed->source = source_open(parser, file);
    feed->lines = lines_new(feed->source, take_line, feed);
    feed->tables = tables_new(feed->source, file->path);
    feed->is_launcher = file->is_launcher;
    return feed;
}

static void choose_encoding(struct feed *feed)
{
    if (!is_utf16_mark(feed->mark)) {
        lines_add(feed->lines, feed->mark, UTF16_MARK_BYTES);
        return;
    }
    feed->utf16 = utf16_open(feed->mark, feed->lines);
    if (!feed->utf16)
        source_remark(feed->source, 1, true, xstrdup("this system cannot convert UTF-16; save it as UTF-8"));
}

void feed_bytes(struct feed *feed, const char *bytes, size_t length)
{
    for (; feed->mark_length < UTF16_MARK_BYTES && length > 0; length--) {
        feed->mark[feed->mark_length++] = *bytes++;
        if (feed->mark_length == UTF16_MARK_BYTES)
            choose_encoding(feed);
    }
    if (feed->utf16)
        utf16_add(feed->utf16, bytes, length);
    else if (length > 0)
        lines_add(feed->lines, bytes, length);
}

/* No mark can follow any more. */
static void release_mark(struct feed *feed)
{
    if (feed->mark_length < UTF16_MARK_BYTES)
        lines_add(feed->lines, feed->mark, feed->mark_length);
    feed->mark_length = UTF16_MARK_BYTES;
}

void feed_gap(struct feed *feed, uint64_t length)
{
    release_mark(feed);
    source_remark(feed->source, lines_number(feed->lines), true,
                  xsprintf("%s bytes of output were not analysed, so later line numbers are too low",
                           show_count((double)length).text));
    lines_gap(feed->lines);
}

void feed_settle(struct feed *feed)
{
    lines_settle(feed->lines);
    if (feed->tables)
        tables_settle(feed->tables);
    source_settle(feed->source);
}

struct source *feed_source(struct feed *feed)
{
    return feed->source;
}

void feed_close(struct feed *feed)
{
    release_mark(feed);
    utf16_close(feed->utf16);
    lines_close(feed->lines);
    if (feed->tables)
        tables_close(feed->tables);
    source_close(feed->source);
    free(feed);
}
