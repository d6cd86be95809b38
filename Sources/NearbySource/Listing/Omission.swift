package import NearbySystem

/// All that a listing has left out for one cause. A folder counts as one, whatever it holds.
package struct Omission: Sendable, CustomStringConvertible {
  package enum Cause: Hashable, Sendable {
    case patterns(PatternList.Origin)
    case git
    /// A copy of one of this device's keys.
    case key
    /// A pipe, a socket or a device.
    case special
    /// A name that no receiver takes.
    case name

    /// The others have a notice for each path.
    package var isRule: Bool { ![.key, .special, .name].contains(self) }
  }

  package let cause: Cause
  /// False where the user has asked for it, for this source.
  package let isDefault: Bool
  package private(set) var fileCount: Int = 0
  package private(set) var folderCount: Int = 0
  /// The first few, by their paths on this machine.
  package private(set) var examples: [BytePath] = []
  /// The first that the user had asked for by its path.
  package private(set) var named: BytePath?

  init(for cause: Cause, under options: Source.Options) {
    self.cause = cause
    isDefault =
      if case .patterns(let origin) = cause { origin.isDefault } else {
        cause != .git || options.isGitignoreDefault
      }
  }

  mutating func add(_ path: @autoclosure () -> BytePath, isFolder: Bool, isNamed: Bool) {
    if isFolder { folderCount += 1 } else { fileCount += 1 }
    if examples.count < SourceLimits.omissionExamples { examples.append(path()) }
    if isNamed, named == nil { named = path() }
  }

  /// As in "left out 2 files that git ignores ('p/.env', 'p/a.o')".
  package var description: String {
    let amount = [(fileCount, "file"), (folderCount, "folder")].filter { $0.0 > 0 }
      .map { "\(NumberText.grouped($0)) \($1)\($0 == 1 ? "" : "s")" }.joined(separator: " and ")
    let reason =
      switch cause {
      case .patterns(let origin): "by \(origin.title)"
      case .git: "that git ignores"
      case .key: "with this device's keys"
      case .special: "of a kind that cannot be sent"
      case .name: "with a name that cannot be sent"
      }
    let names = examples.map { "'\($0)'" } + (fileCount + folderCount > examples.count ? ["..."] : [])
    return "left out \(amount) \(reason) (\(names.joined(separator: ", ")))"
  }
}
