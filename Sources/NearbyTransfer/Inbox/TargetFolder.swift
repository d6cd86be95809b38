import NearbySystem

/// A folder of a transfer, as it lies in the inbox.
package final class TargetFolder: Sendable {
  enum State {
    /// It is there. A new one was empty, so nothing in it needs to be looked up.
    case present(isNew: Bool, isOnOtherDevice: Bool)
    /// It could not be made, or in a check is not there. All that it would hold shares this outcome.
    case absent(Outcome)
  }

  /// Its path as offered.
  package let sentPath: RelativePath
  /// Its path below the inbox.
  package let savedPath: RelativePath
  let state: State
  let isReadOnlyAtSender: Bool
  /// Where its first files are staged. A folder with a staged folder is not in the inbox before it is published.
  let stagedFolder: StagedFolder?
  /// The transfer's own names in this folder that look like counters. They are announced first.
  private let reserved: Locked<Set<FileName>> = Locked([])

  init(
    sentPath: RelativePath, savedPath: RelativePath, state: State, attributes: Attributes? = nil,
    stagedFolder: StagedFolder? = nil
  ) {
    isReadOnlyAtSender = attributes.map { $0.permissions & 0o200 == 0 } ?? false
    self.sentPath = sentPath
    self.savedPath = savedPath
    self.state = state
    self.stagedFolder = stagedFolder
  }

  var isNew: Bool { if case .present(true, _) = state { true } else { false } }

  var isOnOtherDevice: Bool { if case .present(_, true) = state { true } else { false } }

  /// The outcome of everything in this folder, when it is absent.
  package var absence: Outcome? { if case .absent(let outcome) = state { outcome } else { nil } }

  /// Names an entry of this folder, and keeps counters off that name.
  package func destination(for name: FileName) -> EntryDestination {
    if name.looksNumbered { reserved.withLock { _ = $0.insert(name) } }
    return EntryDestination(parent: self, name: name)
  }

  fileprivate func isReserved(_ name: FileName) -> Bool { reserved.withLock { $0.contains(name) } }
}

/// Where an entry is meant to go: its folder and its own name.
package struct EntryDestination: Sendable {
  package let parent: TargetFolder
  package let name: FileName

  package var sentPath: RelativePath { parent.sentPath.appending(name) }

  /// The names that the entry may have, without end: its own, then those with a counter.
  func names(isFolder: Bool = false) -> some Sequence<FileName> {
    (1...).lazy.map { name.numbered($0, isFolder: isFolder) }.filter { $0 == name || !parent.isReserved($0) }
  }

  func stagingKey() -> BytePath { StagingArea.key(for: name, in: parent.savedPath) }
}
