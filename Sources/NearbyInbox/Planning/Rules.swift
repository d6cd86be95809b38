import NearbyFiles

/// All that an offer's intent and features and an inbox's conflict policy mean for one transfer.
struct Rules: Hashable, Sendable {
  /// What becomes of a file whose name a different one has.
  enum Conflict: Sendable {
    case number
    case keep
    /// Replace what was there when the file was announced.
    case overwrite
    /// Replace anything but the receiver's own work.
    case update
    /// Replace that too.
    case force
  }

  let conflict: Conflict
  /// False for a check, which is the same plan, not carried out.
  let isCarriedOut: Bool
  /// Entries get their exact names, and what else lies in their folders goes.
  let isMirror: Bool
  let keepsNewer: Bool
  /// Whether what is there already takes the sender's modes, times and traits.
  let updatesAttributes: Bool
  /// Whether everything in the trash stays its full time.
  let isBackup: Bool
  /// The sender will delete what has arrived.
  let isMove: Bool
  /// Whether entries may have traits and further names.
  let hasTraits: Bool
  /// Whether a stamp may stand in for reading a file.
  let trustsStamps: Bool

  init(intent: Offer.Intent, features: Offer.Features, policy: Inbox.ConflictPolicy) {
    isMirror = intent.isMirroring
    isCarriedOut = !intent.onlyCompares
    if policy == .skip {
      conflict = .keep
    } else if isMirror || intent == .update {
      conflict = isMirror || features.contains(.force) ? .force : .update
    } else {
      conflict = policy == .overwrite ? .overwrite : .number
    }
    keepsNewer = features.contains(.keepNewer)
    updatesAttributes =
      [.update, .force].contains(conflict) || (features.contains(.archive) && conflict != .keep)
    isBackup = features.contains(.backup)
    isMove = features.contains(.move)
    hasTraits = isMove || features.contains(.archive)
    trustsStamps = !features.contains(.checksum) && !isMove
  }

  var replaces: Bool { conflict != .number && conflict != .keep }

  /// Whether the record learns of what the transfer saves and finds.
  var isRecorded: Bool { isCarriedOut && (replaces || isMove) }

  /// Whether those files get stamps too.
  var makesStamps: Bool { isCarriedOut && (conflict == .update || conflict == .force) }
}
