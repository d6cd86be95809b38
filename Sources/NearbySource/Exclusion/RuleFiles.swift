import NearbyFiles
import NearbySystem

/// The files whose rules one listing has gone by, so that a change to them can be noticed. It blocks.
final class RuleFiles: Sendable {
  /// How some files were at one time. One that did not exist has no number.
  struct Looks: Sendable {
    fileprivate var byPath: [BytePath: UInt64?] = [:]

    var isEmpty: Bool { byPath.isEmpty }

    var areOutdated: Bool { byPath.contains { RuleFiles.status(of: $0.key)?.fingerprint != $0.value } }

    /// Of two looks at one file, the earlier stays.
    mutating func add(_ later: Looks) { byPath.merge(later.byPath) { earlier, _ in earlier } }
  }

  /// A file has changed since the listing began, so git may have read it as it was before.
  fileprivate struct Overtaken: Error { let path: BytePath }

  private let began: Timestamp = .now
  private let looks: Locked<(all: Looks, outside: Looks)> = Locked((Looks(), Looks()))

  var all: Looks { looks.withLock { $0.all } }

  /// Those of which a watch on the listed folders does not hear.
  var outside: Looks { looks.withLock { $0.outside } }

  /// Takes note of a file that need not exist. One that is being saved is waited for: read while it is empty or
  /// half written, it would let through what both its old and its new contents keep back.
  func note(_ path: BytePath, isOutside: Bool) throws {
    let status = Self.status(of: path)
    if let status, case let age = Timestamp.now.milliseconds - status.changed.milliseconds, age >= 0 {
      let wait =
        (status.size == 0 ? SourceLimits.emptyRuleFileRest : SourceLimits.ruleFileRest) - .milliseconds(age)
      let lead = Duration.milliseconds(began.milliseconds - status.changed.milliseconds)
      if wait > .zero { Descriptor.waitForInput(on: [], timeout: wait) }
      guard wait <= .zero, lead >= SourceLimits.ruleFileRest else { throw Overtaken(path: path) }
    }
    let look = Looks(byPath: [path: status?.fingerprint])
    looks.withLock {
      $0.all.add(look)
      if isOutside { $0.outside.add(look) }
    }
  }

  private static func status(of path: BytePath) -> FileStatus? {
    try? Folder.current.status(of: path, followingLink: true)
  }
}

extension Source.Options {
  /// Has `list` go by the rules as they are now, if these options follow them. It is run again when a rule
  /// changes under it. It blocks.
  func withCurrentRules<Value>(_ list: (Source.Options) throws -> Value) throws -> Value {
    guard followsRules, obeysGitignore || patternLists.contains(where: { $0.file != nil }) else {
      return try list(self)
    }
    var tries = 0
    while true {
      var current = self
      let files = RuleFiles()
      do {
        for index in patternLists.indices { try current.patternLists[index].readAgain(noting: files) }
        current.ruleFiles = files
        return try list(current)
      } catch let overtaken as RuleFiles.Overtaken {
        try Task.checkCancellation()
        tries += 1
        guard tries < SourceLimits.ruleFileTries else {
          throw NearbyError(
            .unreadableSource, "the exclusions are unknown: '\(overtaken.path)' keeps changing")
        }
      }
    }
  }
}
