/* Any text gets a message or is a target, and a target reads back from both of its texts. */
#include "support/target.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void check_reads_back(const char *text, const char *line)
{
    char error[256], again[TUFF_TARGET_TEXT_MAX];
    tuff_target target;
    if (tuff_target_parse(&target, text, NULL, error, sizeof error) != TUFF_OK)
        fuzz_fail("a target's own text is refused: %s\n%s", error, text);
    tuff_target_format(&target, again, sizeof again);
    if (strcmp(line, again) != 0)
        fuzz_fail("a target reads back as another:\n%s\n%s", line, again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (memchr(data, '@', size)) /* that would read one of this machine's files */
        return 0;
    char *text = fuzz_string(data, size);
    char error[256] = "", line[TUFF_TARGET_TEXT_MAX], file[TUFF_TARGET_TEXT_MAX];
    tuff_target target, native;
    tuff_target_init_default(&native);
    if (tuff_target_parse(&target, text, &native, error, sizeof error) == TUFF_OK) {
        if (tuff_target_format(&target, line, sizeof line) >= sizeof line ||
            tuff_target_format_file(&target, "title", file, sizeof file) >= sizeof file)
            fuzz_fail("a target's text does not fit");
        check_reads_back(line, line);
        check_reads_back(file, line);
    } else if (error[0] == '\0') {
        fuzz_fail("a target is refused with no message");
    }
    free(text);
    return 0;
}
