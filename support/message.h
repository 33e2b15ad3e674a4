/* The text of a gpu.printf, for kernels on a device and in the interpreter alike. */
#ifndef TUFF_SUPPORT_MESSAGE_H
#define TUFF_SUPPORT_MESSAGE_H

#include "support/signature.h"
#include "support/writer.h"

/* The words that a message's arguments take in its record. */
uint32_t tuff_message_words(const tuff_message *message, uint32_t index_bits);

/* Writes what C's printf would, given the arguments as they lie in a record. Each is printed at
 * its own width, whatever length the format gives, but a long index has 64 bits. It is converted if
 * it is an integer where the format wants a float or the other way round. A conversion that cannot
 * be done is copied; the result points at the first of these, or is NULL. */
const char *tuff_message_format(tuff_writer *writer, const tuff_message *message,
                                const uint32_t *words, uint32_t index_bits);

#endif
