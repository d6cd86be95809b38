/// How a stretch of text looks. Styles are left out in a pipe and under `NO_COLOR`.
public struct TextStyle: Sendable, Hashable {
  /// The parameter of the terminal's "select graphic rendition" sequence.
  private let code: UInt8

  /// The terminal's ordinary text.
  public static let plain: TextStyle = TextStyle(code: 0)
  /// For what the reader should see first.
  public static let bold: TextStyle = TextStyle(code: 1)
  /// For hints and details.
  public static let dim: TextStyle = TextStyle(code: 2)
  /// For what is active or chosen.
  public static let accent: TextStyle = TextStyle(code: 36)
  /// For what went well.
  public static let success: TextStyle = TextStyle(code: 32)
  /// For what needs attention.
  public static let warning: TextStyle = TextStyle(code: 33)
  /// For what went wrong.
  public static let failure: TextStyle = TextStyle(code: 31)

  func apply(to text: String) -> String {
    self == .plain ? text : "\u{1B}[\(code)m\(text)\u{1B}[0m"
  }
}
