"""Errors that a user can fix. Each message names the cause and the fix."""


class CpcoreError(Exception):
    """The base of every error that cpcore raises on purpose."""

    is_lasting = True  # No retry would fix it.


class InputError(CpcoreError, ValueError):
    """The documents, categories, settings or output path cannot be used."""


class ModelError(CpcoreError):
    """A saved model cannot be opened."""


class EncoderError(CpcoreError):
    """The encoder or the judge cannot be fetched, or is not the one that the model names."""

    is_lasting = False


class ServerError(CpcoreError):
    """A search server failed, or answered in part. Unlike bad input, it may pass with a retry."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.is_lasting = status in {401, 403}  # a refused login, or a missing privilege


class StorageError(CpcoreError):
    """A URL's storage refused or did not answer. It may pass with a retry."""

    is_lasting = False


class GateError(CpcoreError):
    """A trained model may not go live."""


class Note(UserWarning):
    """Something that a user should know, and that stops nothing."""
