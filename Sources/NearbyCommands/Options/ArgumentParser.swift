import NearbyFrontEnd

/// Reads a command line by GNU habits: `--name=value`, `--name value`, `-abc`, `-tVALUE`, any order, `--`.
///
/// Long names are not abbreviated, so that a new option never breaks a script; a prefix gets a suggestion.
struct ArgumentParser {
  private let table: OptionTable
  private var rest: ArraySlice<[UInt8]>
  private var values: OptionValues = OptionValues()

  /// `arguments` does not include the program's own name.
  static func parse(_ arguments: [[UInt8]], by table: OptionTable) throws(UsageError) -> OptionValues {
    var parser = ArgumentParser(table: table, rest: arguments[...])
    try parser.readAll()
    return parser.values
  }

  private mutating func readAll() throws(UsageError) {
    let dash = UInt8(ascii: "-")
    while let argument = rest.popFirst() {
      if argument == [dash, dash] {
        values.operands += rest
        return
      } else if argument.starts(with: [dash, dash]) {
        try readLong(argument.dropFirst(2))
      } else if argument.count > 1, argument[0] == dash {
        try readLetters(argument.dropFirst())
      } else {
        try readOperand(argument)
      }
    }
  }

  /// A word processor turns `--` into one long dash, and the option would then pass for a name.
  private mutating func readOperand(_ argument: [UInt8]) throws(UsageError) {
    let word = String(decoding: argument, as: UTF8.self)
    let dashes = word.prefix(while: "-–—−".contains)
    let name = String(word.dropFirst(dashes.count).prefix { $0 != "=" })
    guard dashes.isEmpty || table.option(named: name) == nil else {
      throw unknown(name, dashes: String(dashes))
    }
    values.operands.append(argument)
  }

  private mutating func readLong(_ word: ArraySlice<UInt8>) throws(UsageError) {
    let equals = word.firstIndex(of: UInt8(ascii: "="))
    let name = String(decoding: word[..<(equals ?? word.endIndex)], as: UTF8.self)
    guard let (option, isOpposite) = table.option(named: name) else {
      if table.ignores("--" + name) { return }
      throw unknown(name, dashes: "--")
    }
    let attached = equals.map { Array(word[($0 + 1)...]) }
    if option.value != nil {
      try readValue(of: option, attached: attached)
    } else if attached != nil || nextIsAnswer {
      throw UsageError("--\(name) takes no value")
    } else {
      try values.set(option, isOn: !isOpposite) { "--" + $0 }
    }
  }

  /// `nearrecv --yes false` would accept everything, into a new folder of that name. A number is a likely folder.
  private var nextIsAnswer: Bool {
    let word = String(decoding: rest.first ?? [], as: UTF8.self).lowercased()
    return table.operandValue == .folder && ["true", "false", "yes", "no", "on", "off"].contains(word)
  }

  private mutating func readLetters(_ word: ArraySlice<UInt8>) throws(UsageError) {
    let whole = String(decoding: word.prefix { $0 != UInt8(ascii: "=") }, as: UTF8.self)
    // "-to box" would otherwise send a file named "box" to a peer named "o".
    if whole.count > 1, table.option(named: whole) != nil { throw unknown(whole, dashes: "-") }
    var letters = word
    while let letter = letters.popFirst() {
      let (spelling, earlier) = ("-\(Unicode.Scalar(letter))", word[..<(letters.startIndex - 1)])
      if table.ignores(spelling, after: earlier.map { "-\(Unicode.Scalar($0))" }) { continue }
      guard let option = table.options.first(where: { $0.letter == Unicode.Scalar(letter) }) else {
        let isMistypedName = whole.count > 3 && suggestion(for: whole) != nil
        throw (isMistypedName ? nil : renamed(spelling)) ?? unknown(whole, dashes: "-")
      }
      if option.value != nil {
        if letters.first == UInt8(ascii: "=") { letters.removeFirst() }
        return try readValue(of: option, attached: letters.isEmpty ? nil : Array(letters))
      }
      try values.set(option, isOn: true) { "--" + $0 }
    }
    if nextIsAnswer { throw UsageError("-\(whole) takes no value") }
  }

  private mutating func readValue(of option: Option, attached: [UInt8]?) throws(UsageError) {
    guard let bytes = attached ?? rest.popFirst() else {
      let placeholder = option.value?.placeholder ?? ""
      throw UsageError("--\(option.name) needs a value: --\(option.name) \(placeholder)")
    }
    try values.set(option, to: bytes) { "--" + $0 }
    if attached == nil { values.followLast(by: rest.first) }
  }

  private func renamed(_ word: String) -> UsageError? {
    table.ownName(forRsyncs: word).map { UsageError("rsync's \(word) is \($0) here") }
  }

  private func suggestion(for name: String) -> String? {
    Suggestion.closest(to: name, among: table.options.map(\.name) + table.options.compactMap(\.oppositeName))
  }

  private func unknown(_ name: String, dashes: String) -> UsageError {
    if let error = renamed(dashes + name) { return error }
    let problem = "unknown option '\(dashes)\(name)'"
    let owner = OptionTable.all.first { $0.options.contains { $0.name == name } }
    if let owner, owner.command != table.command, table.option(named: name) == nil {
      return UsageError("\(problem); it belongs to \(owner.command)")
    }
    guard name.count > 1, let guess = suggestion(for: name) else {
      return UsageError("\(problem); see '\(table.command) --help-all'")
    }
    return UsageError("\(problem); did you mean '--\(guess)'?")
  }
}
