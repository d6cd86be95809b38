import NearbyFiles
import NearbySystem

/// Decides whether a mirror's removals go through: for one that runs once, a pass of a watch and a fetch alike. It
/// does no I/O and reads no clock.
struct RemovalBrake {
  struct Amount: Hashable, Sendable {
    var files: UInt64 = 0
    var bytes: UInt64 = 0

    static func + (left: Amount, right: Amount) -> Amount { left.zip(right) { $0 + min($1, .max - $0) } }
    static func - (left: Amount, right: Amount) -> Amount { left.zip(right) { $0 - min($0, $1) } }
    static func += (left: inout Amount, right: Amount) { left = left + right }

    func zip(_ other: Amount, _ combine: (UInt64, UInt64) -> UInt64) -> Amount {
      Amount(files: combine(files, other.files), bytes: combine(bytes, other.bytes))
    }
  }

  /// What is remembered of one copy from one transfer to the next.
  struct Memory: Hashable, Sendable {
    /// What a copy came to when its removals were first held, and how many those were. Neither time nor new files
    /// let them through.
    struct Hold: Hashable, Sendable {
      var size: Amount
      var files: UInt64
    }

    /// What it holds, which a pass that lists only a part cannot tell.
    var size: Amount = Amount()
    /// What a watch has removed, by the minute since 1970.
    var removed: [UInt64: Amount] = [:]
    var hold: Hold?
  }

  /// What a transfer has found of one top-level folder's copy, apart from `.git`.
  struct Copy {
    var memory: Memory = Memory()
    var isListedWhole: Bool = true
    /// The files that were sent: those that had a copy, and the new ones.
    var staying: Amount = Amount()
    var added: Amount = Amount()
    /// The files that only the copy has: those that have just arrived under another name, and the others.
    var moved: Amount = Amount()
    var leaving: Amount = Amount()

    fileprivate var size: Amount {
      let seen = staying + moved + leaving
      return isListedWhole ? seen : seen.zip(memory.size, max)
    }
  }

  var copies: [Copy]
  let isWatch: Bool

  /// Returns whether the removals are held back, and brings each copy's memory up to date.
  mutating func holds(under limit: RemovalLimit, at now: Timestamp) -> Bool {
    let minute = UInt64(clamping: now.seconds / 60)
    for index in copies.indices where copies[index].memory.hold == nil {
      copies[index].memory.removed = copies[index].memory.removed.filter {
        (minute - min(minute, InboxLimits.brakeMinutes)...minute).contains($0.key)
      }
    }
    let (isHeld, isWhole) = (exceeds(limit), copies.allSatisfy(\.isListedWhole))
    for (index, copy) in copies.enumerated() {
      var memory = copy.memory
      if isHeld, isWhole, memory.hold == nil {
        memory.hold = Memory.Hold(size: copy.size + earlier(in: copy), files: copy.leaving.files)
      }
      if isWatch { memory.size = copy.size + copy.added - (isHeld ? Amount() : copy.moved + copy.leaving) }
      if !isHeld {
        if isWhole { memory.hold = nil }
        if limit != .half {
          memory.removed = [:]
        } else if isWatch, copy.leaving.files > 0 {
          memory.removed[minute, default: Amount()] += copy.leaving
        }
      }
      copies[index].memory = memory
    }
    return isHeld
  }

  private func exceeds(_ limit: RemovalLimit) -> Bool {
    let leaving = sum(\.leaving)
    guard leaving.files > 0 else { return false }
    switch limit.kind {
    case .all: return false
    case .files(let count): return leaving.files > count
    case .half: break
    }
    // A watch's hold ends only when somebody lifts it, or puts files back.
    if isWatch, copies.contains(where: { $0.memory.hold != nil }),
      !copies.allSatisfy(\.isListedWhole)
        || leaving.files >= sum({ Amount(files: $0.memory.hold?.files ?? 0) }).files
    {
      return true
    }
    let removal = leaving + sum(earlier)
    let whole = sum { copy in
      let size = copy.size + earlier(in: copy)
      return size.zip(copy.memory.hold?.size ?? size, min)
    }
    return removal.files > max(whole.files / 2, InboxLimits.brakeFiles)
      || removal.bytes > max(whole.bytes / 2, InboxLimits.brakeBytes)
  }

  private func earlier(in copy: Copy) -> Amount {
    isWatch ? copy.memory.removed.values.reduce(Amount(), +) : Amount()
  }

  private func sum(_ part: (Copy) -> Amount) -> Amount { copies.map(part).reduce(Amount(), +) }
}

/// Varints: the version 1; the size; whether there is a hold, and its size and files; then each minute and its amount.
extension RemovalBrake.Memory {
  var encoded: [UInt8] {
    let held: [UInt64] = hold.map { [1, $0.size.files, $0.size.bytes, $0.files] } ?? [0]
    let minutes: [UInt64] = removed.sorted { $0.key < $1.key }.flatMap {
      [$0.key, $0.value.files, $0.value.bytes]
    }
    return ByteWriter { for number in [1, size.files, size.bytes] + held + minutes { $0.varint(number) } }
      .bytes
  }

  init(decoding bytes: [UInt8]) throws {
    self.init()
    try ByteReader.reading(bytes) { reader in
      func amount() throws -> RemovalBrake.Amount {
        RemovalBrake.Amount(files: try reader.varint(), bytes: try reader.varint())
      }
      guard try reader.varint() == 1 else { throw MalformedData("it is of a later version") }
      size = try amount()
      if try reader.varint() == 1 { hold = Hold(size: try amount(), files: try reader.varint()) }
      while !reader.isAtEnd {
        let minute = try reader.varint()
        removed[minute] = try amount()
      }
    }
  }
}
