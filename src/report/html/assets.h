/* The page's style sheet and script, which assets.cmake embeds. */
#pragma once

struct asset {
    const char *content;
    const char *sha256; /* in Base64, as a Content-Security-Policy names it */
};

extern const struct asset report_css, report_js;
