import NearbyFiles

/// What becomes of an entry under one of its names, and of what stands there.
enum Fate: Hashable, Sendable {
  /// The name is free.
  case create
  /// It is there already; a folder merges. `updates` if it takes the sender's attributes.
  case confirm(updates: Bool)
  /// What stands there goes to the trash, and the entry takes its place.
  case replace(Disposal)
  /// What stands there goes to the trash when the mirror ends, if the sender agrees.
  case remove(Disposal)
  /// A folder that is there under another spelling takes this one.
  case respell
  /// The name is another's, so the next numbered one is tried.
  case number
  /// What stands there stays, and the entry does not arrive.
  case keep(KeepingReason)
  case refuse(Refusal)

  /// How the trash treats what it gets.
  enum Disposal: Sendable {
    /// It was the sender's own copy, and may go before its time.
    case sendersCopy
    case fullTime
    /// It stays the full time, and both ends name it.
    case receiversWork
  }

  enum KeepingReason: Sendable {
    case policy, keepNewer
    /// The three kinds of the receiver's work.
    case changed, newer, moved
  }

  enum Refusal: Sendable { case protected, nameTaken, inUse }

  /// The outcome of an entry that meets this fate without being sent. Nil if it has to be.
  ///
  /// Unless the fate `isCarriedOut`, it says what would change. `isRenamed` if the name is a numbered one.
  func outcome(isCarriedOut: Bool, isRenamed: Bool) -> Outcome? {
    switch self {
    case .confirm(let updates): return updates && !isCarriedOut ? Outcome(.different) : nil
    case .refuse(.protected): return .protected
    case .keep(.keepNewer): return Outcome(.skipped, reason: "the receiver's copy is newer")
    case _ where !isCarriedOut: return Outcome(self == .create && !isRenamed ? .missing : .different)
    case .create, .replace, .remove, .respell, .number: return nil
    case .keep(.policy): return Outcome(.skipped, reason: "the receiver keeps a different file of that name")
    case .keep(.changed): return .work("has been changed there")
    case .keep(.newer): return .work("is newer")
    case .keep(.moved): return .work("was moved there, and may be the only one")
    case .refuse(.nameTaken): return .nameTaken
    case .refuse(.inUse):
      return Outcome(
        .failed,
        reason:
          "another file is arriving under its name; send it again when that is done, unless the two differ only in spelling"
      )
    }
  }
}

extension Outcome {
  static let nameTaken: Outcome = Outcome(
    .failed, reason: "something else has its name at the receiver, and has to be moved away there")

  static let protected: Outcome = Outcome(.failed, reason: "the receiver protects that place from transfers")

  static let startupFile: Outcome = Outcome(
    .failed,
    reason:
      "programs run or obey what has that name in the receiver's home folder, so it is taken only from a "
      + "trusted device, or when asked for")

  static let changedMeanwhile: Outcome = Outcome(
    .failed, reason: "the receiver's copy changed meanwhile; send it again")

  static func unstorable(_ reason: String) -> Outcome {
    Outcome(.failed, reason: "the receiver cannot store it: \(reason)")
  }

  fileprivate static func work(_ detail: String) -> Outcome {
    Outcome(.skipped, reason: "the receiver's copy \(detail)", marks: .receiversWork)
  }
}
