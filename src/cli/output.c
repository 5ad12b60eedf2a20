#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/signals.h"

struct output {
    const char *name; /* for complaints */
    FILE *stream;     /* NULL until a draft is first written to */
    bool borrowed;    /* the stream is standard output or error */
    char *target;     /* the regular file to put in place; NULL for a stream or a device */
    char *draft;      /* written beside the target, then renamed over it */
    mode_t mode;
    int failure; /* an errno */
};

/* What a fatal signal must clear away. It is global because a signal handler has no other way to it. */
static const char *volatile open_draft;

static bool is_file(const struct stat *file, int status, const struct stat *other)
{
    return status == 0 && file->st_dev == other->st_dev && file->st_ino == other->st_ino;
}

static bool is_open_as(const struct stat *file, int descriptor)
{
    struct stat other;
    return is_file(file, fstat(descriptor, &other), &other);
}

static bool is_at(const struct stat *file, const char *path)
{
    struct stat other;
    return path && is_file(file, stat(path, &other), &other);
}

static bool is_among(const struct stat *file, const struct discovery *inputs)
{
    for (size_t i = 0; inputs && i < inputs->run_count; i++)
        for (size_t j = 0; j < inputs->runs[i].file_count; j++)
            if (is_at(file, inputs->runs[i].files[j].path))
                return true;
    return false;
}

static bool is_input(const struct stat *file, const struct request *request, const struct discovery *inputs)
{
    if (!S_ISREG(file->st_mode))
        return false;
    for (size_t i = 0; i < request->argument_count; i++)
        if (is_at(file, request->arguments[i]))
            return true;
    return is_among(file, inputs) || is_among(file, &request->baseline_files) ||
           is_open_as(file, STDIN_FILENO) || is_at(file, request->config) || is_at(file, request->log);
}

/* The descriptor of a new, empty draft, or -1. */
static int create_draft(struct output *output)
{
    char *target = xstrdup(output->target);
    free(output->draft);
    output->draft = xsprintf("%s/.trainvet-XXXXXX", dirname(target));
    free(target);
    int descriptor = mkostemp(output->draft, O_CLOEXEC);
    if (descriptor < 0) {
        output->failure = errno;
        free(output->draft);
        output->draft = NULL;
    }
    return descriptor;
}

static void remove_draft_and_die(int number)
{
    if (open_draft)
        unlink(open_draft);
    raise(number);
}

static void guard_draft(const char *draft)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = remove_draft_and_die, .sa_flags = (int)SA_RESETHAND};
    open_draft = draft;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal_asks_to_end(fatal[i]))
            sigaction(fatal[i], &action, NULL);
    /* Past `ulimit -f` the write should fail, so that the draft is cleared away. */
    signal(SIGXFSZ, SIG_IGN);
}

static void remove_draft(struct output *output)
{
    open_draft = NULL;
    if (output->draft)
        unlink(output->draft);
    free(output->draft);
    output->draft = NULL;
}

/* Tries the folder now, so that a week's job does not end in a failed write, but leaves nothing there yet. */
static void aim_at_file(struct output *output, const struct stat *existing)
{
    mode_t mask = umask(0);
    umask(mask);
    output->mode = existing ? existing->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
    output->target = existing ? realpath(output->name, NULL) : xstrdup(output->name);
    if (!output->target || (existing && access(output->target, W_OK) != 0)) {
        output->failure = errno;
        return;
    }
    int descriptor = create_draft(output);
    if (descriptor >= 0)
        close(descriptor);
    remove_draft(output);
}

static void aim(struct output *output, const struct stat *existing)
{
    if (existing && (is_open_as(existing, STDOUT_FILENO) || is_open_as(existing, STDERR_FILENO))) {
        output->stream = is_open_as(existing, STDOUT_FILENO) ? stdout : stderr;
        output->borrowed = true;
    } else if (existing && !S_ISREG(existing->st_mode)) {
        output->stream = fopen(output->name, "we");
        output->failure = output->stream ? 0 : errno;
    } else {
        aim_at_file(output, existing);
    }
}

/* After `trainvet metrics logs/ > logs/out.log` the export would read its own rows until the disk is full. */
static struct output *open_stream(FILE *stream, const struct discovery *inputs)
{
    struct stat file;
    if (stream == stdout && fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode) &&
        is_among(&file, inputs)) {
        complain("standard output goes to one of the inputs; send it somewhere else");
        return NULL;
    }
    struct output *output = xcalloc(1, sizeof *output);
    *output =
        (struct output){stream == stdout ? "standard output" : "standard error", stream, .borrowed = true};
    return output;
}

struct output *output_open(const struct request *request, const struct discovery *inputs, FILE *fallback)
{
    const char *path = request->output;
    if (!path || strcmp(path, "-") == 0)
        return open_stream(path ? stdout : fallback, inputs);
    struct output *output = xcalloc(1, sizeof *output);
    struct stat file;
    bool exists = stat(path, &file) == 0;
    output->name = path;
    if ((exists && is_input(&file, request, inputs)) || (request->log && strcmp(request->log, path) == 0)) {
        complain("-o %s would overwrite one of the inputs", path);
        output_discard(output);
        return NULL;
    }
    aim(output, exists ? &file : NULL);
    if (!output->failure)
        return output;
    output_commit(output);
    return NULL;
}

FILE *output_stream(struct output *output)
{
    if (output->stream)
        return output->stream;
    int descriptor = create_draft(output);
    guard_draft(output->draft);
    if (descriptor >= 0)
        fchmod(descriptor, output->mode);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "w") : fopen("/dev/null", "we");
    return output->stream;
}

static void note_failure(struct output *output, bool failed)
{
    if (failed && !output->failure)
        output->failure = errno ? errno : EIO;
}

bool output_commit(struct output *output)
{
    if (!output->failure) {
        FILE *stream = output_stream(output);
        note_failure(output, fflush(stream) != 0 || ferror(stream));
        note_failure(output, !output->borrowed && fclose(stream) != 0);
        output->stream = NULL;
    }
    if (!output->failure && output->draft)
        note_failure(output, rename(output->draft, output->target) != 0);
    bool written = !output->failure;
    if (!written)
        complain("cannot write %s: %s", output->name, strerror(output->failure));
    output_discard(output);
    return written;
}

void output_discard(struct output *output)
{
    if (output->stream && !output->borrowed)
        fclose(output->stream);
    remove_draft(output);
    free(output->target);
    free(output);
}

void output_report(struct output *output, const struct request *request, struct report report)
{
    FILE *stream = output_stream(output);
    report.style = request_style(request, fileno(stream));
    report.fail_on = request->fail_on;
    report.quiet = request->quiet;
    report_format_named(request->format ? request->format : "text")->write(stream, &report);
}
