import Nearby
import NearbyFrontEnd
import NearbySystem
import NearbyTerminal

extension Line {
  /// What went wrong, and what to do. A message that begins with the name of `device` leaves that as it is.
  static func explaining(_ error: any Error, about device: String? = nil) -> [Line] {
    let (what, advice) = NearbyError.explaining(error)
    let sentence = device.map(what.hasPrefix) == true ? TerminalText(sentence: what) : what.asSentence
    return [Line(sentence, .failure, height: 5)]
      + (advice.map { [Line($0.asSentence, .plain)] } ?? [])
  }

  init(done: UInt64, of total: UInt64?, rate: Double? = nil) {
    let parts = [
      Quantity.bytes(done) + (total.map { " of \(Quantity.bytes($0))" } ?? ""), rate.map(Quantity.rate),
    ]
    self.init(facts: parts)
  }

  /// Short facts on one line.
  init(facts: [String?], _ tone: Tone = .dim) {
    self.init(TerminalText(sentence: facts.compactMap { $0 }.joined(separator: " · ")), tone, height: 2)
  }

  /// One line of a question, as the front end words it for every kind of user. Only its first can begin with a peer's text.
  static func term(_ text: String, isWarning: Bool) -> [Line] {
    guard text.hasPrefix("  Code ") else {
      return [
        Line(TerminalText(sentence: text.trimmed), isWarning ? .warning : .plain, height: isWarning ? nil : 2)
      ]
    }
    let code = text.prefix { $0 != "(" }
    let remark = String(text.dropFirst(code.count).dropFirst().dropLast())
    return [Line("\(code.trimmed)", .code)] + (remark.isEmpty ? [] : [Line(remark.asSentence)])
  }
}

extension Dialog {
  init(_ question: Question, yes: String = "Yes") {
    let lines = question.details.flatMap { line in
      Line.term(line.plain, isWarning: line == "  \(TerminalText(verbatim: line.plain.trimmed), .warning)")
    }
    self.init(question.text, lines, yes: yes)
  }
}

extension String {
  /// A message of the libraries, with a capital.
  var asSentence: TerminalText { TerminalText(sentence: prefix(1).uppercased() + dropFirst()) }
}

extension Timestamp {
  var shortText: String? { text("%-d %b %Y, %H:%M", isLocal: true) }
}

extension [BytePath] {
  /// Their last names in brief: `a.txt and b.txt`, `a.txt and 2 more`. `others` counts those beyond them.
  func title(others: Int = 0) -> TerminalText {
    func name(_ index: Int) -> TerminalText { "\(bytes: (self[index].lastComponent ?? self[index]).bytes)" }
    guard !isEmpty else { return "Nothing" }
    let rest = count - 1 + others
    if count == 2, rest == 1 { return "\(name(0)) and \(name(1))" }
    return name(0) + (rest > 0 ? " and \(NumberText.grouped(rest)) more" : "")
  }
}
