import Nearby
import NearbySystem

/// Why a stored file cannot be read.
enum StoredTextDamage: Error, Equatable {
  case noHeader
  case newerVersion(Int)
  case badLine(Int)
}

/// A value that is kept as a small text file: a line with its heading and version, then lines of words.
protocol StoredText: Equatable, Sendable {
  static var heading: String { get }
  static var version: Int { get }
  /// What there is while the file is missing.
  static var empty: Self { get }
  /// What removing a damaged file does, to follow "remove it to".
  static var effectOfRemoval: String { get }

  var lines: [[String]] { get }

  /// Takes the next line, and returns false if that is damaged.
  mutating func read(line words: [String]) -> Bool
}

extension StoredText {
  typealias Damage = StoredTextDamage

  init(decoding contents: [UInt8]) throws(Damage) {
    let lines = TextFile(decoding: contents).lines.compactMap { line -> (number: Int, words: [String])? in
      let words = line.bytes.split { $0 == 0x20 || $0 == 0x09 }.map { String(decoding: $0, as: UTF8.self) }
      return words.first?.hasPrefix("#") == false ? (line.number, words) : nil
    }
    guard let header = lines.first?.words, header.count == 2, header[0] == Self.heading,
      let version = Int(header[1]), version >= 1
    else { throw .noHeader }
    guard version <= Self.version else { throw .newerVersion(version) }
    self = .empty
    for line in lines.dropFirst() where !read(line: line.words) { throw .badLine(line.number) }
  }

  var encoded: [UInt8] {
    ([[Self.heading, "\(Self.version)"]] + lines).flatMap { Array($0.joined(separator: " ").utf8) + [0x0A] }
  }

  /// The file is only ever replaced whole, so a reader needs no lock.
  ///
  /// - Throws: `NearbyError` with the code `damagedFile` or `systemFailure`.
  static func load(from file: SmallFile) async throws -> Self {
    try await withOwnThread(named: "nearby-settings") { try read(file) }
  }

  /// Applies `change` to what is stored now, while other programs wait. An unchanged value is not written.
  static func update(_ file: SmallFile, by change: (inout Self) -> Void) async throws {
    do {
      try await withOwnThread(named: "nearby-settings") {
        // The folder carries the lock, since the file is replaced. Polling lets a signal end the wait.
        let folder = try Folder.making(file.path.parent, permissions: 0o700)
        defer { withExtendedLifetime(folder) {} }
        let deadline = ContinuousClock.now + ServiceLimits.lockWait
        // On a file system without locks, two changes at once may lose one, which is better than losing all.
        while (try? folder.tryLock()) == false {
          guard .now < deadline else {
            throw NearbyError(.systemFailure, "cannot write \(file.path): another program has it locked")
          }
          try await Task.sleep(for: .milliseconds(5))
        }
        let old = try read(file)
        var new = old
        change(&new)
        if new != old { try file.replace(with: new.encoded) }
      }
    } catch let error as SystemError {
      throw NearbyError(.systemFailure, "cannot write \(file.path): \(error)", cause: error)
    }
  }

  private static func read(_ file: SmallFile) throws -> Self {
    do {
      return try file.read().map(Self.init(decoding:)) ?? .empty
    } catch let damage as Damage {
      let advice = "repair it, or remove it to \(effectOfRemoval)"
      let problem =
        switch damage {
        case .noHeader: "\(file.path) is damaged: its first line is missing; \(advice)"
        case .badLine(let number): "\(file.path):\(number) is damaged; \(advice)"
        case .newerVersion(let version):
          "\(file.path) is in format \(version); it needs a newer version of Nearby"
        }
      throw NearbyError(.damagedFile, problem, cause: damage)
    } catch {
      throw NearbyError(wrapping: error)
    }
  }
}
