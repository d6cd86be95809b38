/// Something that happened in a transfer. Both ends get the same kinds.
///
/// A handler is called on the transfer's own threads, never twice at once. The transfer waits for it.
/// Later versions may add cases, so a `switch` needs an `@unknown default`.
@nonexhaustive
public enum TransferEvent: Sendable {
  /// How far the transfer has come: at most ten a second, and once at the end.
  case progress(TransferProgress)
  /// The receiver's word on a file or link, or on a folder that failed, is missing, is extra or was
  /// renamed or removed.
  case file(FileResult)
  /// Something that a user would want to know, though nothing failed by it.
  case notice(String)
}
