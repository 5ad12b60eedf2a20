/* Reads a run's files, one at a time. */
#include "input/reader.h"
#include "trainvet/input.h"

static void feed_all(struct parser *parser, const struct log_file *file, struct reader *reader)
{
    struct log_file shown = *file;
    shown.path = (char *)shown_path(file->path);
    struct feed *feed = feed_open(parser, &shown);
    for (struct span block; (block = reader_next(reader)).length > 0;)
        feed_bytes(feed, block.start, block.length);
    struct read_fault fault = reader_close(reader);
    if (fault.message)
        source_remark(feed_source(feed), 0, fault.incomplete, fault.message);
    feed_close(feed);
}

struct run *load_run(const struct run_files *files, const struct parse_options *options, struct error *error)
{
    error->message[0] = '\0';
    struct run *run = run_new(files->name);
    struct parser *parser = parser_new(run, options, error);
    for (size_t i = 0; parser && i < files->file_count; i++) {
        struct reader *reader = reader_open(files->files[i].path, error);
        if (reader)
            feed_all(parser, &files->files[i], reader);
    }
    if (parser)
        parser_free(parser);
    if (run->file_count == 0) {
        run_free(run);
        return NULL;
    }
    run_align(run);
    return run;
}
