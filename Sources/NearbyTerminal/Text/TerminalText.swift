/// Text that is safe to put on a terminal, with optional styles.
///
/// Whatever is interpolated is escaped, so a name chosen by a peer cannot move the cursor, start a new
/// line or reorder the words around it:
///
/// ```swift
/// console.log("\(peer.name, .bold) joined")
/// ```
public struct TerminalText: Sendable {
  /// A stretch of text in one style.
  struct Run: Sendable, Hashable {
    var text: String
    var style: TextStyle
  }

  var runs: [Run]

  init(runs: [Run]) {
    self.runs = runs.filter { !$0.text.isEmpty }
  }

  /// For text that is known to hold no control characters.
  init(safe text: String, style: TextStyle = .plain) {
    self.init(runs: [Run(text: text, style: style)])
  }

  /// Shows a name on one line, with control characters, backslashes and a final space escaped.
  @_disfavoredOverload
  public init(_ name: String) {
    self.init(bytes: name.utf8)
  }

  /// Shows a name that may not be UTF-8, such as a file's. Each invalid byte appears as `\xNN`.
  public init(bytes: some Sequence<UInt8>) {
    self.init(safe: Escaping.name.apply(to: Array(bytes)))
  }

  /// Shows a message as it was written, with its line breaks, tabs and backslashes.
  ///
  /// Other control characters are still escaped.
  public init(verbatim message: String) {
    self.init(safe: Escaping.message.apply(to: Array(message.utf8)))
  }

  /// The text without styles.
  public var plain: String { runs.map(\.text).joined() }

  /// Whether there is nothing to show.
  public var isEmpty: Bool { runs.isEmpty }

  /// The same text, with `style` on every part that has none yet.
  public func styled(_ style: TextStyle) -> TerminalText {
    TerminalText(runs: runs.map { Run(text: $0.text, style: $0.style == .plain ? style : $0.style) })
  }

  /// Joins two texts, each keeping its styles.
  public static func + (left: TerminalText, right: TerminalText) -> TerminalText {
    TerminalText(runs: left.runs + right.runs)
  }

  /// Appends a text.
  public static func += (left: inout TerminalText, right: TerminalText) {
    left.runs += right.runs
  }

  package init(joining parts: [TerminalText], separator: TerminalText) {
    self.init(runs: Array(parts.map(\.runs).joined(separator: separator.runs)))
  }

  /// The text with the escape sequences that select its styles.
  func rendered(inColor: Bool) -> String {
    inColor ? runs.map { $0.style.apply(to: $0.text) }.joined() : plain
  }
}

extension TerminalText: Hashable {
  /// Texts are equal when they have the same characters in the same styles, however they were put together.
  public static func == (left: TerminalText, right: TerminalText) -> Bool {
    left.mergedRuns == right.mergedRuns
  }

  /// Hashes the characters and their styles.
  public func hash(into hasher: inout Hasher) {
    hasher.combine(mergedRuns)
  }

  private var mergedRuns: [Run] {
    runs.reduce(into: []) { merged, run in
      if merged.last?.style == run.style {
        merged[merged.count - 1].text += run.text
      } else {
        merged.append(run)
      }
    }
  }
}

extension TerminalText: CustomStringConvertible {
  /// The text without styles.
  public var description: String { plain }
}

extension TerminalText: ExpressibleByStringInterpolation {
  /// Collects the parts of a literal, escaping those that are interpolated.
  public struct StringInterpolation: StringInterpolationProtocol {
    var text: TerminalText = TerminalText(runs: [])

    /// Starts an empty text.
    public init(literalCapacity: Int, interpolationCount: Int) {}

    /// Appends a part as it was written.
    public mutating func appendLiteral(_ literal: String) {
      text += TerminalText(verbatim: literal)
    }

    /// Appends text that is already safe, without escaping it again.
    public mutating func appendInterpolation(_ value: TerminalText, _ style: TextStyle = .plain) {
      text += value.styled(style)
    }

    /// Appends a value's description, escaped as a name.
    @_disfavoredOverload
    public mutating func appendInterpolation(_ value: some Any, _ style: TextStyle = .plain) {
      text += TerminalText(String(describing: value)).styled(style)
    }

    /// Appends a name that may not be UTF-8, escaped.
    public mutating func appendInterpolation(bytes: some Sequence<UInt8>, _ style: TextStyle = .plain) {
      text += TerminalText(bytes: bytes).styled(style)
    }
  }

  /// Shows a literal as it was written.
  public init(stringLiteral value: String) {
    self.init(verbatim: value)
  }

  /// Shows a literal with its interpolations escaped.
  public init(stringInterpolation: StringInterpolation) {
    self = stringInterpolation.text
  }
}
