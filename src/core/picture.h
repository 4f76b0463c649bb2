// What the first bytes of an encoded picture say about it.
#ifndef TFE_PICTURE_H
#define TFE_PICTURE_H

#include "bytes.h"

typedef struct {
  const char *format; // "png", "jpeg" or "gif"
  uint32_t width, height;
  int channels;
} tfe_picture_header;

// False unless the bytes start as one of the formats that TensorBoard shows.
bool tfe_picture_describe(tfe_slice bytes, tfe_picture_header *header);

// The encoded picture in a payload of the images plugin. False unless there is exactly one.
bool tfe_only_picture(tfe_slice payload, tfe_slice *picture);

#endif
