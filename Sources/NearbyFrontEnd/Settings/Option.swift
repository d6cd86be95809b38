import NearbyService
import NearbySystem

/// One row of a command's option table.
///
/// The row is all that parsing, help, suggestions, `config` keys and shell completions know of an option.
package struct Option: Sendable {
  /// What follows an option, which decides how it is checked and how a shell completes it.
  package enum Value: Sendable, Equatable {
    case text(String)
    case file
    case folder
    case sharedPath
    case peer
    case deviceID
    case deviceName
    case interface
    case size
    case time
    /// A time for which something is kept, which `TimeSpan.parseLifetime` reads.
    case lifetime
    case port
    case count
    case countOrAll
    case choice([String])
  }

  /// What a second use of an option does to the first.
  package enum Repetition: Sendable {
    /// The last value counts.
    case replaces
    /// Every value counts, but those on the command line replace those in `config`.
    case lists
    /// Every value counts, those in `config` first.
    case accumulates
  }

  /// Where an option may stand in `config`.
  enum Scope: Sendable {
    /// Nowhere: it says what to do this once.
    case commandLine
    /// Only under its command's section. A command that gains an option of a name that is in use gets this, so
    /// that a stored key keeps its meaning.
    case section
    /// Also outside any section.
    case anywhere
  }

  /// The long name, without its dashes.
  package let name: String
  package let letter: Unicode.Scalar?
  /// Nil for a switch.
  package let value: Value?
  package let help: String
  package let repetition: Repetition
  /// Names of the options that contradict this one.
  let rivals: [String]
  private(set) var scope: Scope

  init(
    _ name: String, _ letter: Unicode.Scalar? = nil, value: Value? = nil, help: String,
    repetition: Repetition = .replaces, rivals: [String] = [], scope: Scope = .anywhere
  ) {
    self.name = name
    self.letter = letter
    self.value = value
    self.help = help
    self.repetition = repetition
    self.rivals = rivals
    self.scope = scope
  }

  /// The same option, for a command that a key outside any section must not reach.
  var inSection: Option {
    var option = self
    option.scope = .section
    return option
  }

  /// The name that turns a switch off again, for a command line that must undo `config`.
  package var oppositeName: String? {
    guard value == nil, scope != .commandLine else { return nil }
    return name.hasPrefix("no-") ? String(name.dropFirst(3)) : "no-" + name
  }

  func contradicts(_ other: Option) -> Bool {
    rivals.contains(other.name) || other.rivals.contains(name)
  }
}

extension Option.Value {
  var isLocalPath: Bool { self == .file || self == .folder }

  /// The word that stands for the value in `--help`.
  package var placeholder: String {
    switch self {
    case .text(let word): word
    case .file: "FILE"
    case .folder: "DIR"
    case .sharedPath: "PATH"
    case .peer: "PEER"
    case .deviceID: "ID"
    case .deviceName, .interface: "NAME"
    case .size: "SIZE"
    case .time, .lifetime: "TIME"
    case .port, .count: "N"
    case .countOrAll: "N|all"
    case .choice(let words): words.joined(separator: "|")
    }
  }

  /// What would have been right, if `text` is not a value of this kind.
  func expectation(unmetBy text: String) -> String? {
    switch self {
    case .text:
      return nil
    case .file, .folder, .sharedPath, .interface:
      return text.isEmpty ? "a name" : nil
    case .peer:
      return PeerSelector(text) == nil ? "a name, an ID, an IP address or HOST:PORT" : nil
    case .deviceID:
      return PeerSelector(text)?.wholeID == nil ? "a whole ID, as 'nearpeer id' prints it there" : nil
    case .deviceName:
      return DeviceName.isValid(text) ? nil : "a name of 1 to 63 bytes without control characters"
    case .size:
      return ByteCount.parse(text) == nil ? "a size such as 500k, 10M, 1.5GB or 2GiB" : nil
    case .time, .lifetime:
      return TimeSpan.parse(text) == nil ? "a time such as 30s, 2min, 8h, 14d or forever" : nil
    case .port:
      return UInt16(text) == nil ? "a port from 0 to 65535" : nil
    case .count:
      return (Int(text) ?? 0) < 1 ? "a whole number from 1 up" : nil
    case .countOrAll:
      return (Int(text) ?? -1) < 0 && text.lowercased() != "all" ? "a number of files, or all" : nil
    case .choice(let words):
      return words.contains(text.lowercased()) ? nil : "one of " + words.joined(separator: ", ")
    }
  }
}
