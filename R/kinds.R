# What each kind of summary is. A plugin that is not listed counts as a plain "tensor".
#
# - `plugin`: its name in a file.
# - `decode`: a function from what is stored to the R value. That is the payload, or with
#   `in_content` the plugin's content. A scalar that the reader could decode has neither.
# - `shown`: whether the board has a tab for it.
# - `files`, for media: a function from the payload to a list of raw vectors; and `format`, from
#   one of those to its usual extension.
kinds <- function() {
  list(
    scalar = list(plugin = "scalars", decode = scalar_value, shown = TRUE),
    histogram = list(plugin = "histograms", decode = histogram_value, shown = TRUE),
    pr_curve = list(plugin = "pr_curves", decode = pr_curve_value, shown = TRUE),
    image = list(
      plugin = "images", decode = image_value, shown = TRUE,
      files = image_files, format = picture_format
    ),
    audio = list(
      plugin = "audio", decode = audio_value, shown = TRUE,
      files = audio_files, format = sound_format
    ),
    text = list(plugin = "text", decode = text_value, shown = TRUE),
    hparams = list(plugin = "hparams", decode = hparams_value, in_content = TRUE),
    layout = list(plugin = "custom_scalars", decode = layout_value),
    mesh = list(plugin = "mesh", decode = decode_tensor),
    tensor = list(plugin = "tensor", decode = decode_tensor)
  )
}

kind_of <- function(plugins) {
  known <- plugins_of(names(kinds()))
  names(known)[match(plugins, known, nomatch = match("tensor", known))]
}

plugins_of <- function(kind_names) vapply(kinds()[kind_names], `[[`, "", "plugin")

# The names of the kinds that have this property.
kinds_with <- function(property) names(Filter(function(kind) !is.null(kind[[property]]), kinds()))
