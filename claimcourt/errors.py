"""Errors that a person can act on. Each message gives the cause and the next step."""


class ClaimcourtError(Exception):
    """Base of every error that claimcourt raises on purpose."""


class InputError(ClaimcourtError):
    """A file, claim, id or setting can't be used as given."""


class ModelError(ClaimcourtError):
    """A model can't be fetched or loaded."""


class WorkspaceError(ClaimcourtError):
    """The workspace lacks what was asked for, or can't be opened."""


class EmbedderError(WorkspaceError):
    """A corpus was embedded with another model than the one in use."""


class StorageError(WorkspaceError):
    """The workspace can't be written."""


class LostKeyError(StorageError):
    """The signing key or the watermark secret is not at hand."""


class RecordError(ClaimcourtError):
    """A verdict's record is not what was written."""


class UntrustedLogError(RecordError, StorageError):
    """The log is not what the workspace last signed, so nothing can be added to it."""


class NewerFormatError(ClaimcourtError):
    """Something was stored by a later release. It is left untouched."""


class ClusterError(ClaimcourtError):
    """A cluster can't be reached, or its workers can't do as the coordinator does."""


class NotFoundError(InputError):
    """No verdict, batch or document has that id."""


class PluginError(InputError):
    """A plugin raised an error, or returned what its contract doesn't allow."""


class CollisionError(ClaimcourtError):
    """Somebody else has ruled on the verdict meanwhile, or an upload's name is taken."""
