import NearbyFiles
import NearbySystem

/// What becomes of an entry that does not arrive.
extension InboxWriter {
  func outcome(ifDiskIsMissingAt destination: EntryDestination) -> Outcome? {
    guard !missingDisks.isEmpty, missingDisks.contains(destination.parent.savedPath(of: destination.name))
    else {
      return nil
    }
    return .unstorable("that folder was a disk of its own, which is not mounted")
  }

  /// The outcome of an entry that ends at `placement` without being sent, if it does.
  func outcome(of placement: Placement) -> Outcome? {
    placement.fate.outcome(isCarriedOut: rules.isCarriedOut, isRenamed: placement.counter > 1)
  }

  /// The outcome of an entry that met `error`.
  ///
  /// - Throws: A `NearbyError` when the fault is the whole disk's, or not the file system's at all.
  func outcome(of error: any Error) throws -> Outcome {
    if let refusal = error as? EntryRefusal { return refusal.outcome }
    guard let fault = error as? SystemError,
      ![.noSpace, .quotaExceeded, .inputOutput, .readOnly].contains(fault.code)
    else { throw failure(error) }
    let isOfName = [.invalidArgument, .illegalBytes, .nameTooLong].contains(fault.code)
    return .unstorable("\(fault)" + (isOfName ? " (its file system may not allow that name)" : ""))
  }
}

/// An entry does not arrive, for a reason that leaves the others unaffected.
struct EntryRefusal: Error {
  let outcome: Outcome
}
