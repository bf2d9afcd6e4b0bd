"""The analyser: text in, sentences and terms out."""
