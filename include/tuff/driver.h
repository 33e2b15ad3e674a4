/* tuff-opt as a function, for a tool with ops and passes of your own: the library tuff::driver.
 *
 * It is static, brings the compiler with it, and is the only library of tuff's that prints. */
#ifndef TUFF_DRIVER_H
#define TUFF_DRIVER_H

#include "tuff/compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Does all that tuff-opt does, and returns the status for main to return. First it calls `set_up`,
 * unless that is NULL, to add ops and passes to the context. It makes the process ignore SIGPIPE
 * and SIGXFSZ, so that a failed write is reported. */
TUFF_API int tuff_opt_main(int argc, char *const *argv,
                           tuff_status (*set_up)(tuff_context *context, void *user), void *user);

/* What a plugin defines, for --load-pass-plugin to call. It adds ops and passes to the context. A
 * plugin links to none of tuff's libraries: it calls the functions that tuff-opt exports. */
TUFF_API tuff_status tuff_plugin_set_up(tuff_context *context);

#ifdef __cplusplus
}
#endif

#endif
