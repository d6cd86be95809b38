import NearbyFrontEnd
import NearbyTerminal

extension TerminalText {
  /// An error or notice after `label`, in lines of `columns`, or on one line for nil.
  ///
  /// It breaks only between words, and never within quotes or a command. What is too long for a line is
  /// left to the terminal, from which it can be copied whole.
  init(_ label: TerminalText, sentence: String, columns: Int?) {
    self = label
    var used = label.width
    for piece in Self.unbreakablePieces(of: sentence).map(TerminalText.init(sentence:)) {
      let fits = used + 1 + piece.width <= columns ?? .max
      self = self + TerminalText(verbatim: fits ? " " : "\n  ") + piece
      used = (fits ? used + 1 : 2) + piece.width
    }
  }

  /// A command stands in quotes, or runs from a colon to the end.
  private static func unbreakablePieces(of sentence: String) -> [String] {
    var pieces: [String] = []
    var (isInQuotes, isInCommand) = (false, false)
    for word in sentence.split(separator: " ", omittingEmptySubsequences: false) {
      let followsColon = pieces.last?.hasSuffix(":") == true
      if isInQuotes || isInCommand {
        pieces[pieces.count - 1] += " " + word
      } else {
        pieces.append(String(word))
      }
      let startsCommand =
        word.hasPrefix("--") || word == "sudo" || OptionTable.all.contains { $0.command == word }
      isInCommand = isInCommand || followsColon && startsCommand
      if isInQuotes || word.hasPrefix("'") || word.hasPrefix("('") {
        isInQuotes = isInQuotes == word.count { $0 == "'" }.isMultiple(of: 2)
      }
    }
    return pieces
  }
}
