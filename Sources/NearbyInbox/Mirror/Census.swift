import NearbyFiles
import NearbySQLite
import NearbySystem

/// Counts a mirror's files and extras for the `RemovalBrake`, whose memory it keeps in the record. It blocks.
final class Census {
  /// What a file that only the inbox has is to the transfer.
  enum Role {
    case leaving, moved
    /// It looks like the earlier name of a file that has failed.
    case awaited
  }

  private struct SentFile {
    let index: Int32
    let copy: Int32
    let size: UInt64
    let likeness: Int
  }

  static let schema: [String] = ["CREATE TABLE IF NOT EXISTS brakes (copy INTEGER PRIMARY KEY, memory BLOB)"]

  /// How many entries stand for folders that are away at the sender.
  private(set) var awayCount: Int = 0

  private let writer: InboxWriter
  private var brake: RemovalBrake
  /// The top-level folders, in the order of the brake's copies.
  private var tops: [(index: Int, target: TargetFolder)] = []
  private var files: [SentFile] = []
  /// The depth of the `.git` that the last entry is or lies in.
  private var gitDepth: Int?
  /// By likeness, how many files are new, and how many have failed.
  private var arrivals: [Int: Int] = [:]
  private var failures: [Int: Int] = [:]

  init(_ writer: InboxWriter) {
    self.writer = writer
    brake = RemovalBrake(copies: [], isWatch: writer.reception.offer.isWatch)
  }

  /// Takes each entry but a folder's.
  func note(_ entry: Entry) {
    if entry.isAway { awayCount += 1 }
    guard !isInGit(entry), entry.depth > 0 else { return }
    if case .unavailable = entry.kind { return }
    files.append(
      SentFile(
        index: Int32(entry.index), copy: Int32(tops.count - 1), size: entry.size,
        likeness: likeness(size: entry.size, modified: entry.attributes.modified, in: tops.count - 1)))
  }

  func enter(_ target: TargetFolder, of entry: Entry) {
    _ = isInGit(entry)
    if entry.depth == 0 {
      tops.append((entry.index, target))
      brake.copies.append(RemovalBrake.Copy())
    }
    if !entry.isListedWhole { brake.copies[tops.count - 1].isListedWhole = false }
  }

  /// Takes the files that were matched as a whole in the last folder.
  func noteUnchanged(_ amount: RemovalBrake.Amount) {
    if gitDepth == nil { brake.copies[tops.count - 1].staying += amount }
  }

  /// Takes in what has become of the files, once every batch is published.
  func endEntries(expectingExtras: Bool) {
    for file in exchange(&files, with: []) {
      let (outcome, amount) = (
        writer.reporter.outcome(at: Int(file.index)), RemovalBrake.Amount(files: 1, bytes: file.size)
      )
      // One without an outcome waits for a folder to make way.
      if outcome?.status == .failed {
        failures[file.likeness, default: 0] += 1
      } else if outcome.map({ $0.status == .saved && !$0.marks.contains(.replaced) }) ?? true {
        brake.copies[Int(file.copy)].added += amount
        if expectingExtras { arrivals[file.likeness, default: 0] += 1 }
      } else {
        brake.copies[Int(file.copy)].staying += amount
      }
    }
  }

  /// Counts a file that only the inbox has, below the folder whose entry is at `index`.
  func count(extraOf size: UInt64, modified: Timestamp, below index: Int) -> Role {
    guard let copy = tops.lastIndex(where: { $0.index <= index }) else { return .leaving }
    let (key, amount) = (
      likeness(size: size, modified: modified, in: copy), RemovalBrake.Amount(files: 1, bytes: size)
    )
    if arrivals[key, default: 0] > 0 {
      arrivals[key, default: 0] -= 1
      brake.copies[copy].moved += amount
      return .moved
    }
    if failures[key, default: 0] > 0 {
      failures[key, default: 0] -= 1
      brake.copies[copy].staying += amount
      return .awaited
    }
    brake.copies[copy].leaving += amount
    return .leaving
  }

  /// Returns whether the extras that have been counted are held back.
  func holds(under limit: RemovalLimit) -> Bool {
    let keys = tops.map { top in
      let path = writer.location.appending(top.target.savedPath().raw)
      return Database.Value.bits(NameDigest(writer.reception.sender.utf8 + [0] + path.bytes).low)
    }
    writer.record?.using { database in
      for (copy, key) in keys.enumerated() {
        try database.run("SELECT memory FROM brakes WHERE copy = ?", [key]) {
          if let memory = try? RemovalBrake.Memory(decoding: $0.blob(0) ?? []) {
            brake.copies[copy].memory = memory
          }
        }
      }
    }
    let before = brake.copies.map(\.memory)
    let isHeld = brake.holds(under: writer.reception.options.removalLimit ?? limit, at: .now)
    for (copy, key) in keys.enumerated() where brake.copies[copy].memory != before[copy] {
      writer.record?.using {
        try $0.run(
          "INSERT OR REPLACE INTO brakes VALUES (?, ?)", [key, .blob(brake.copies[copy].memory.encoded)])
      }
    }
    return isHeld
  }

  private func isInGit(_ entry: Entry) -> Bool {
    if let gitDepth, entry.depth > gitDepth { return true }
    gitDepth = entry.name.isOfGit ? entry.depth : nil
    return gitDepth != nil
  }

  /// The same for a file and its copy, wherever they are moved. FAT keeps times in steps of two seconds.
  private func likeness(size: UInt64, modified: Timestamp?, in copy: Int) -> Int {
    var hasher = Hasher()
    hasher.combine(size)
    hasher.combine(
      tops[copy].target.area.isNative ? modified : modified.map { Timestamp(seconds: $0.seconds / 2) })
    return hasher.finalize()
  }
}

extension FileName {
  private static let git: BytePath = ".git"

  var isOfGit: Bool { raw == Self.git }
}
