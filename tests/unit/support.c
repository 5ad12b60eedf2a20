#include "support.h"

#include <string.h>

#include "trainvet/input.h"

struct run *run_from_text(const char *log, const struct parse_options *options)
{
    struct run *run = run_new("train.log");
    struct error error;
    struct parser *parser = parser_new(run, options ? options : &(struct parse_options){0}, &error);
    assert_non_null(parser);
    struct feed *feed = feed_open(parser, &(struct log_file){.path = "train.log", .rank = NO_RANK});
    feed_bytes(feed, log, strlen(log));
    feed_close(feed);
    parser_free(parser);
    run_align(run);
    return run;
}
