import Nearby
package import NearbySystem
package import NearbyTransfer

/// What is remembered of a transfer that has ended.
package struct HistoryEntry: Sendable {
  package enum Outcome: String, Sendable { case done, declined, failed, cancelled }

  package var time: Timestamp
  package var direction: Transfer.Direction
  package var peer: RemoteDevice
  package var outcome: Outcome
  /// Whether the receiver had said yes. Anyone can cause the other entries, so they are the first to go.
  var wasAccepted: Bool
  /// Where received files were saved, in full; otherwise the names that were offered.
  package var paths: [BytePath]
  /// How many more there were.
  package var otherPathCount: Int
  /// What the receiver got, or for a declined offer what it would have got.
  package var bytes: UInt64
  package var text: String?
  /// How many files went to the receiver's trash, in either way.
  package var replacedCount: Int = 0
  package var removedCount: Int = 0
  /// Why it is not done.
  package var reason: String?
  /// Of a watch's later pass. Those of one stretch add up to one entry.
  var stretch: String?
}

extension HistoryEntry {
  /// Nil unless `event` ends a transfer that was to move something. `text` is the message that was received,
  /// and `trouble` what became of the first file that did not arrive.
  init?(
    of transfer: Transfer, endedBy event: Transfer.Event, wasAccepted: Bool, text: String?,
    trouble: String? = nil
  ) {
    let (kind, offer) = (transfer.kind, transfer.kind.offer)
    // A listing that failed was to move nothing.
    if transfer.isReadRequest, transfer.direction == .incoming { return nil }
    guard kind.intent?.onlyCompares != true, let outcome = Outcome(event, going: transfer.direction) else {
      return nil
    }
    self.init(
      time: .now, direction: transfer.direction, peer: transfer.peer, outcome: outcome,
      wasAccepted: wasAccepted,
      paths: kind.names.map { BytePath($0.bytes) }, otherPathCount: offer?.otherNameCount ?? 0,
      bytes: outcome == .declined ? offer?.byteCount ?? 0 : transfer.furthest,
      text: transfer.direction == .outgoing ? offer?.text : text)
    switch event {
    case .failed(let error, _), .withdrawn(let error): reason = error.message
    case .declined(let refusal): reason = refusal.reason(from: transfer.isFetch ? .sharer : .receiver).message
    case .finished(let summary) where summary.heldRemovalCount > 0:
      reason = "the removal of \(summary.heldRemovalCount) files was held back, as too many"
    default: reason = outcome == .done ? nil : trouble
    }
    reason = reason.map { String($0.unicodeScalars.prefix(HistoryLimits.reasonLength)) }
    if transfer.isLaterPass, let watch = offer?.watchID {
      let period = time.seconds / HistoryLimits.stretchSeconds
      stretch = "\(watch.hex) \(peer.id?.description ?? "") \(direction) \(outcome) \(period)"
    }
    if case .finished(let summary) = event {
      (replacedCount, removedCount) = (summary.replacedCount, summary.count(of: .removed))
      if stretch != nil, outcome == .done, summary.count(of: .saved) + removedCount == 0 { return nil }
      bytes = summary.byteCount - (stretch == nil ? 0 : min(summary.reusedByteCount, summary.byteCount))
      if case let saved = transfer.savedPaths(in: summary), !saved.isEmpty {
        (paths, otherPathCount) = (saved, 0)
      }
    }
    let kept = wasAccepted ? HistoryLimits.paths : HistoryLimits.unacceptedPaths
    otherPathCount += max(0, paths.count - kept)
    paths = Array(paths.prefix(kept))
  }
}

extension HistoryEntry.Outcome {
  fileprivate init?(_ event: Transfer.Event, going direction: Transfer.Direction) {
    switch event {
    case .finished(let summary): self = summary.isComplete ? .done : .failed
    case .declined: self = .declined
    // An outgoing one is withdrawn only for being a second name of another recipient.
    case .withdrawn where direction == .incoming: self = .cancelled
    case .failed(let error, _):
      let isCancelled = error.code == .cancelled || error.code == .cancelledByPeer
      self = error.code == .declined ? .declined : isCancelled ? .cancelled : .failed
    default: return nil
    }
  }
}

extension Transfer {
  /// Where a receiver holds the top-level entries: absolute and sorted. Empty where nothing is saved here.
  package func savedPaths(in summary: TransferSummary) -> [BytePath] {
    guard let folder = folder?.raw else { return [] }
    let root = folder.isAbsolute ? folder : (CurrentProcess.workingFolder ?? ".").appending(folder)
    return summary.savedPaths.map { root.appending($0.raw) }.sorted()
  }
}
