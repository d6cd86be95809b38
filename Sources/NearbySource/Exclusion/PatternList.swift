import NearbyFiles
package import NearbySystem

/// Exclusion patterns that a user has given in one place.
package struct PatternList: Sendable {
  package struct Origin: Hashable, Sendable {
    /// Names the list after "left out by".
    package let title: String
    /// Whether it is a standing setting, and was not chosen for this source.
    let isDefault: Bool

    package init(_ title: String, isDefault: Bool) { (self.title, self.isDefault) = (title, isDefault) }
  }

  /// What to say of a pattern that is expected to match, or looks like a mistake.
  package struct Doubt: Sendable {
    /// The pattern, and where it stands.
    let subject: String
    let advice: String
    /// What it was probably meant as. Nothing is sent that only these would leave out.
    let intended: [[UInt8]]

    package init(about subject: String, advice: String, intended: [[UInt8]]) {
      (self.subject, self.advice, self.intended) = (subject, advice, intended)
    }
  }

  package typealias Critic = @Sendable (_ pattern: [UInt8], _ lineNumber: Int) -> Doubt?

  let origin: Origin
  let critic: Critic
  package private(set) var lines: [[UInt8]]
  /// Where the lines can be read again.
  private(set) var file: BytePath?

  package init(_ lines: [[UInt8]], from origin: Origin, critic: @escaping Critic = { _, _ in nil }) {
    (self.lines, self.origin, self.critic) = (lines, origin, critic)
  }

  /// Reads a file or a pipe. A watch and a share follow a file as it changes. It blocks.
  package init(file: BytePath, from origin: Origin, critic: @escaping Critic) throws {
    self.init(try Self.read(file), from: origin, critic: critic)
    if (try? Folder.current.status(of: file, followingLink: true))?.kind == .file { self.file = file }
  }

  /// It blocks.
  mutating func readAgain(noting ruleFiles: RuleFiles) throws {
    guard let file else { return }
    try ruleFiles.note(file, isOutside: true)
    lines = try Self.read(file)
  }

  private static func read(_ file: BytePath) throws -> [[UInt8]] {
    let contents: [UInt8]?
    do { contents = try SmallFile(file).read() } catch {
      throw NearbyError(.unreadableSource, "the exclusions are unknown: \(error)", cause: error)
    }
    guard let contents else {
      throw NearbyError(.unreadableSource, "the file of exclusions does not exist: \(file)")
    }
    return TextFile(decoding: contents).lines.map(\.bytes)
  }
}
