// Each frame is rewrapped as a still for libpng, and then painted on a canvas.
#include "apng_read.h"

#include "png_chunk.h"

enum { DISPOSE_NONE, DISPOSE_CLEAR, DISPOSE_RESTORE, CONTROL_SIZE = 26, OPAQUE = UINT16_MAX };

typedef struct {
  size_t width, height, left, top;
  uint8_t dispose;
  bool blends;
} frame_control;

typedef struct {
  tfe_axes size;
  tfe_slice header, palette, transparency; // the data of the chunks that all frames share
  frame_control frame;                     // all zero until the first frame starts
  size_t frames_shown;
  tfe_buffer still, patch, canvas, *shown;
} player;

size_t tfe_apng_frames(tfe_slice png) {
  tfe_slice chunks = tfe_png_chunks(png);
  for (tfe_chunk chunk; tfe_next_chunk(&chunks, &chunk) && !tfe_slice_is(chunk.type, "IDAT");) {
    if (tfe_slice_is(chunk.type, "acTL") && chunk.data.size == 8) {
      return tfe_load_big32(chunk.data.data);
    }
  }
  return 0;
}

tfe_status tfe_apng_measure(tfe_slice png, tfe_axes *size) {
  TFE_TRY(tfe_png_measure(png, size));
  size_t frames = tfe_apng_frames(png);
  size->count = frames > 0 ? frames : 1;
  return size->count > TFE_MAX_ELEMENTS / tfe_picture_size(*size) ? TFE_TOO_LARGE : TFE_OK;
}

static tfe_status start_frame(player *play, tfe_slice control) {
  if (control.size != CONTROL_SIZE || play->header.size != TFE_PNG_HEADER_SIZE) {
    return TFE_MALFORMED;
  }
  const uint8_t *at = control.data;
  frame_control frame = {tfe_load_big32(at + 4),
                         tfe_load_big32(at + 8),
                         tfe_load_big32(at + 12),
                         tfe_load_big32(at + 16),
                         at[24],
                         at[25] != 0};
  if (frame.width == 0 || (uint64_t)frame.left + frame.width > play->size.width ||
      (uint64_t)frame.top + frame.height > play->size.height || frame.dispose > DISPOSE_RESTORE) {
    return TFE_MALFORMED;
  }
  play->frame = frame;

  uint8_t header[TFE_PNG_HEADER_SIZE];
  tfe_store_slice(header, play->header);
  tfe_store_big32(tfe_store_big32(header, frame.width), frame.height);
  play->still.size = 0;
  tfe_buffer_append(&play->still, TFE_PNG_SIGNATURE, TFE_PNG_SIGNATURE_SIZE);
  tfe_put_chunk(&play->still, "IHDR", header, sizeof header);
  if (play->palette.size > 0) {
    tfe_put_chunk(&play->still, "PLTE", play->palette.data, play->palette.size);
  }
  if (play->transparency.size > 0) {
    tfe_put_chunk(&play->still, "tRNS", play->transparency.data, play->transparency.size);
  }
  return TFE_OK;
}

// The "over" operator, for one pixel whose last channel is alpha.
static void blend(const uint16_t *over, uint16_t *under, size_t colors) {
  uint64_t front = over[colors], back = under[colors] * (OPAQUE - front) / OPAQUE;
  if (front == 0) {
    return;
  }
  for (size_t i = 0; i < colors; i++) {
    under[i] = (uint16_t)((over[i] * front + under[i] * back) / (front + back));
  }
  under[colors] = (uint16_t)(front + back);
}

// Paints the patch on `shown`, a copy of the canvas, and leaves the canvas as the next frame needs.
static void paint(player *play, uint16_t *shown) {
  frame_control frame = play->frame;
  size_t channels = play->size.channels, row = frame.width * channels;
  const uint16_t *patch = TFE_ITEMS(uint16_t, play->patch);
  uint16_t *canvas = TFE_ITEMS(uint16_t, play->canvas);
  for (size_t y = 0; y < frame.height; y++, patch += row) {
    size_t start = (frame.top + y) * tfe_row_size(play->size) + frame.left * channels;
    if (frame.blends && channels % 2 == 0) {
      for (size_t i = 0; i < row; i += channels) {
        blend(patch + i, shown + start + i, channels - 1);
      }
    } else {
      memcpy(shown + start, patch, row * sizeof *patch);
    }
    if (frame.dispose == DISPOSE_NONE) {
      memcpy(canvas + start, shown + start, row * sizeof *canvas);
    } else if (frame.dispose == DISPOSE_CLEAR) {
      memset(canvas + start, 0, row * sizeof *canvas);
    }
  }
}

static tfe_status finish_frame(player *play) {
  if (play->frame.width == 0) {
    return TFE_OK;
  }
  tfe_put_chunk(&play->still, "IEND", NULL, 0);
  TFE_TRY(tfe_buffer_status(&play->still));
  tfe_axes size;
  play->patch.size = 0;
  TFE_TRY(tfe_png_decode(tfe_buffer_slice(&play->still), &size, &play->patch));
  if (size.channels != play->size.channels || play->frames_shown++ == play->size.count) {
    return TFE_MALFORMED;
  }
  uint16_t *shown = tfe_buffer_extend(play->shown, play->canvas.size);
  if (shown == NULL) {
    return TFE_NO_MEMORY;
  }
  memcpy(shown, play->canvas.data, play->canvas.size);
  paint(play, shown);
  return TFE_OK;
}

static tfe_status take_chunk(player *play, tfe_chunk chunk) {
  tfe_slice data = chunk.data;
  if (tfe_chunk_crc(chunk.type.data, data.size) != tfe_load_big32(data.data + data.size)) {
    return TFE_MALFORMED;
  }
  if (tfe_slice_is(chunk.type, "IHDR")) {
    play->header = data;
  } else if (tfe_slice_is(chunk.type, "PLTE")) {
    play->palette = data;
  } else if (tfe_slice_is(chunk.type, "tRNS")) {
    play->transparency = data;
  } else if (tfe_slice_is(chunk.type, "fcTL")) {
    TFE_TRY(finish_frame(play));
    return start_frame(play, data);
  } else if (tfe_slice_is(chunk.type, "IDAT")) {
    tfe_put_chunk(&play->still, "IDAT", data.data, data.size); // dropped if no frame has started
  } else if (tfe_slice_is(chunk.type, "fdAT") && data.size >= 4) {
    tfe_put_chunk(&play->still, "IDAT", data.data + 4, data.size - 4);
  }
  return TFE_OK;
}

static tfe_status play_all(player *play, tfe_slice chunks) {
  size_t canvas_size = tfe_picture_size(play->size) * sizeof(uint16_t);
  uint8_t *canvas = tfe_buffer_extend(&play->canvas, canvas_size);
  if (canvas == NULL) {
    return TFE_NO_MEMORY;
  }
  memset(canvas, 0, canvas_size);
  for (tfe_chunk chunk; tfe_next_chunk(&chunks, &chunk) && !tfe_slice_is(chunk.type, "IEND");) {
    TFE_TRY(take_chunk(play, chunk));
  }
  TFE_TRY(finish_frame(play));
  return play->frames_shown == play->size.count ? TFE_OK : TFE_MALFORMED;
}

tfe_status tfe_apng_decode(tfe_slice png, tfe_axes *size, tfe_buffer *samples) {
  if (tfe_apng_frames(png) == 0) {
    return tfe_png_decode(png, size, samples);
  }
  TFE_TRY(tfe_apng_measure(png, size));
  player play = {.size = *size, .shown = samples};
  tfe_status status = play_all(&play, tfe_png_chunks(png));
  tfe_buffer_free(&play.still);
  tfe_buffer_free(&play.patch);
  tfe_buffer_free(&play.canvas);
  return status;
}
